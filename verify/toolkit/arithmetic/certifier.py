"""Proving a goal of arithmetic by kernel steps alone, and replacing a proof's solver steps by such proofs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ....spec.language.core.algebra import and_
from ....spec.language.core.terms import Term
from ...kernel.balls import rational_bounds
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.normal_form import NormalForms
from ...kernel.polynomials import atoms_in
from ...kernel.proof import Proof
from ...kernel.smtlib import encode
from ..steps import axiom, map_steps
from ..tautologies import by_cases
from .theory import Arithmetic, Effort

_FEW_SPLITS = 40
_BITS = 256
_ALGEBRAIC = frozenset({"div", "abs", "min", "max", "ite", "sqrt", "sign", "floor", "ceil", "floordiv", "mod"})


def by_arithmetic(goal: Goal, forms: NormalForms, check: Callable[[], None], *, thorough: bool = True) -> Proof | None:
    """A proof with no SMT step, of a goal such as an SMT solver proves. `check` is called often, and may raise.

    Unless `thorough`, it gives up before orderings and semidefinite programs, which take tenths of a second.
    """
    theory = Arithmetic(forms, check)
    with suppress(TooLarge):
        for effort, lemmas in _plans(goal, forms, thorough):
            if effort and not theory.met_products:
                break
            if proof := by_cases(goal, lemmas, partial(theory.advise, effort), forms):
                return proof
    return None


def by_linear_arithmetic(goal: Goal, forms: NormalForms, check: Callable[[], None]) -> Proof | None:
    """The part of `by_arithmetic` that is quicker than a solver: few cases, no products, and only defining axioms."""
    with suppress(TooLarge):
        theory = partial(Arithmetic(forms, check).advise, Effort.LINEAR)
        return by_cases(goal, _definitions(goal.terms, forms), theory, forms, _FEW_SPLITS)
    return None


def without_solvers(
    proof: Proof, forms: NormalForms, check: Callable[[], None], *, thorough: bool = True
) -> Proof | None:
    """The proof with kernel steps below each step that a solver found, or None as soon as one of them fails.

    Such a step keeps its name and route, so that reports still credit the solver and can export its script.
    """
    goals = dict.fromkeys(step.goal for step in proof.walk() if step.rule == "smt")
    found = {}
    for goal in goals:
        if (certificate := by_arithmetic(goal, forms, check, thorough=thorough)) is None:
            return None
        found[goal] = certificate.premises

    def certified(step: Proof) -> Proof:
        return replace(step, rule="cut", arguments=(), premises=found[step.goal]) if step.rule == "smt" else step

    return map_steps(proof, certified, {})


def _plans(goal: Goal, forms: NormalForms, thorough: bool) -> Iterator[tuple[Effort, Sequence[Proof]]]:
    """Efforts and axioms, cheapest first. An axiom that is not needed multiplies the cases and the products."""
    choices: list[list[Proof]] = [[]]
    yield Effort.LINEAR, []
    definitions = _definitions(goal.terms, forms)
    if definitions:
        choices = [definitions]
        yield Effort.LINEAR, definitions
    script = encode(goal)
    others = [axiom(name, *arguments) for name, arguments in script.axioms]
    everything = [*others, *_definitions([*goal.terms, *(lemma.goal.formula for lemma in others)], forms)]
    known = {forms.formula(lemma.goal.formula) for lemma in definitions}
    if more := [lemma for lemma in everything if forms.formula(lemma.goal.formula) not in known]:
        choices.append([*definitions, *more])
        yield Effort.LINEAR, choices[-1]
    if script.has_enclosures:
        choices.append([*choices[-1], *_enclosures(script.symbols.values())])
        yield Effort.LINEAR, choices[-1]
    if choices[1:] or not thorough:
        yield from ((Effort.PRODUCTS, lemmas) for lemmas in choices)
    if thorough:
        yield from ((Effort.UTMOST, lemmas) for lemmas in choices)


def _enclosures(terms: Iterable[Term]) -> Iterator[Proof]:
    """Rational bounds on the constants. A step that needs them trusts Arb, as the solver's did."""
    for term in terms:
        if not term.free and term.kind != "bool" and (bounds := rational_bounds(term)):
            yield Proof(Goal((), and_(term >= bounds[0], term <= bounds[1])), "balls", (_BITS, (), ()), route="arb")


def _definitions(formulas: Sequence[Term], forms: NormalForms) -> list[Proof]:
    """The axioms that define the algebraic atoms in the formulas' normal forms, and those in the axioms."""
    waiting, seen, found = list(map(forms.formula, formulas)), set[Term](), []
    for term in waiting:  # it grows
        if term in seen:
            continue
        seen.add(term)
        if term.op in ("and", "or", "not"):
            waiting += term.args
        elif term.op == "le":
            waiting += [forms.atoms[atom] for atom in sorted(atoms_in(forms.margin(term)))]
        elif term.op in _ALGEBRAIC or (term.op == "pow" and term.args[1].op == "num"):
            found.append(axiom("operator_facts", term))
            waiting.append(forms.formula(found[-1].goal.formula))
    return found
