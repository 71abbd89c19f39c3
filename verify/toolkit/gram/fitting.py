"""Choosing the unknown coefficients of some inequalities, such as those of a potential, so that they all follow."""

from collections.abc import Sequence

from ....spec.language.core.terms import ZERO, Term
from ...kernel.goals import Goal
from ...kernel.polynomials import atoms_in, by_powers, combination
from ..scheduler import Context
from ..sequents import assumed
from .certificates import constants_of
from .facts.knowledge import Fact, Knowledge
from .facts.points import Reach
from .search.multipliers import Block, Column, Row, Search
from .search.programs import Options, Program


def fit(goals: Sequence[Goal], unknowns: Sequence[Term], context: Context) -> dict[Term, Term] | None:
    """Values for the unknowns, as rational functions of the constants, with which every goal seems to hold.

    Each conclusion is `a <= b`, and is affine in the unknowns, which are real variables that no assumption mentions.
    The values are a guess: put them in, and prove the goals.
    """
    knowledge = [Knowledge(goal, context) for goal in goals]
    atoms = [atom for x in unknowns for atom in atoms_in(context.forms.number(x))]
    for reach in (Reach.NEAR, Reach.WIDE):
        programs, columns, blocks = list[Program](), list[Column](), list[Block]()
        target: Row = {}
        parts: list[Row] = [{} for _ in unknowns]
        for number, known in enumerate(knowledge):
            known.extend(reach)
            claim = known.written_out(Fact.of(assumed(known.goal.conclusion), "the claim"))
            program = Program([fact for fact in (claim, *known.facts()) if fact.claim.args], known, Options(), unknowns)
            rest = program.margin(claim) if claim.claim.args else {}
            for row, atom in zip(parts, atoms, strict=True):
                rest, linear, *_ = (*by_powers(rest, atom), {})
                row.update(_tagged(number, program.split(combination([(-1, linear)]))))
            target.update(_tagged(number, program.split(rest)))
            program.about_constants = [fact for fact in program.about_constants if fact.name != claim.name]
            program.columns = [
                x for x, facts in zip(program.columns, program.products, strict=True) if claim not in facts
            ]
            programs.append(program)
            columns += [column._replace(row=_tagged(number, column.row)) for column in program.columns]
            blocks += [block._replace(entries=[_tagged(number, x) for x in block.entries]) for block in program.blocks]
        constants = constants_of(list(zip(programs, knowledge, strict=True)), [target, *parts], context)
        search = Search(target, [*(Column(row, 0) for row in parts), *columns], blocks, constants, context.check)
        for found in search.run():
            return {x: constants.term(found.weights[k]) if k in found.weights else ZERO for k, x in enumerate(unknowns)}
    return None


def _tagged(number: int, row: Row) -> Row:
    return {(number, key): coefficient for key, coefficient in row.items()}
