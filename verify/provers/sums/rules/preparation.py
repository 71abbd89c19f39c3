"""A goal made ready: vectors by entries, definitions written out, sums in normal form, witnesses named."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from .....spec.language.core.algebra import (
    build,
    conjuncts,
    disjuncts,
    eq,
    linear_parts,
    not_,
    rewrite,
    substitute,
    swap,
)
from .....spec.language.core.binders import fresh
from .....spec.language.core.entries import by_entries
from .....spec.language.core.terms import COMPARISONS, FALSE, ONE, TRUE, ZERO, Term, operators
from ....kernel.proof import Proof
from ....toolkit import folds
from ....toolkit.equations import Equation
from ....toolkit.instances import EXTREMES, QUANTIFIERS, Instances
from ....toolkit.sequents import assumed, conditional, hence
from ....toolkit.steps import axiom
from .identities import Derivation, replaced, shown
from .ledger import Ledger, Reason
from .normal import Normaliser, normaliser
from .scalars import with_values
from .scope import SumScope, sums_in

_VALUED_FOLDS = EXTREMES | {"sum", "prod"}


@dataclass(frozen=True)
class PreparedGoal:
    """The goal holds if `claim` holds in `scope`."""

    scope: SumScope
    claim: Term  # in normal form
    written_claim: Term
    written_facts: tuple[Term, ...]
    steps: tuple[str, ...]
    basis: dict[Term, Term]  # basic sums in terms of the written ones, in which z3 sees fewer unknowns
    basis_equations: Callable[[], list[Equation]]
    conclude: Callable[[Proof], Proof]  # the goal, from a proof in `scope` of the claim, in normal form or as written


def prepare(base: SumScope, conclusion: Term) -> PreparedGoal:
    denial = not_(conclusion)
    ledger = Ledger((*base.facts, *conjuncts(denial)))
    *others, first_claim = disjuncts(by_entries(conclusion)) or (FALSE,)
    if not operators(first_claim).isdisjoint(QUANTIFIERS) and first_claim.op not in COMPARISONS:
        others, first_claim = [*others, first_claim], FALSE
    facts = [ledger.add(by_entries(fact), partial(_by_entries, fact)) for fact in base.facts]
    facts += [ledger.add(not_(other), lambda: (assumed(denial), axiom("entries", conclusion))) for other in others]
    facts = [ledger.add(*part) for fact in facts for part in _parts(fact, partial(_given, fact))]
    facts = [fact for fact in facts if not (fact.op == "all" and fact.height > 1 and _is_idle(fact))]
    facts, claim, renamings = _with_equals_put_in(ledger, facts, first_claim)
    chains = [ledger.add(*chain) for fact in facts for chain in _chains(fact)]
    written = base.restated([*facts, *chains])
    written.definitions = _definitions(ledger, facts, base.definitions)
    scope = written.restated([_normal(ledger, written, fact) for fact in written.facts])
    first_normal = normaliser(scope)
    normal_claim = first_normal.of(claim)

    instances = Instances([*scope.facts, not_(normal_claim)], base.witnessed)
    clauses = instances.near([normal_claim, *scope.facts], rounds=3, ends=claim is FALSE)
    found = ledger.add_instances(instances, clauses, scope.facts)
    scope = scope.restated([*scope.facts, *found])
    scope.witnessed, normal = frozenset(instances.witnessed), normaliser(scope)
    known = [_normal(ledger, scope, fact) if fact in found and sums_in(fact) else fact for fact in scope.facts]
    for total in dict.fromkeys(sums_in(claim, *facts, normal_claim, *known)):
        for fact, reason in scope.sign_reasons(total).items():
            ledger.add(fact, reason)
            known.append(_with_put_in(ledger, fact, total, normal.of(total), partial(normal.equation, total)))
    steps = [f"By transitivity, `{chain}`." for chain in chains]
    steps += [f"In normal form the claim is `{normal_claim}`."] if sums_in(claim) and normal_claim is not claim else []
    basis, used = _basis(normal, sums_in(claim, *facts))

    @cache
    def basis_equations() -> list[Equation]:
        expansions = [normal.equation(total).proof for total in used]
        return [shown(total, value, *expansions) for total, value in basis.items()]

    def conclude(proof: Proof) -> Proof:
        if proof.goal.conclusion is not claim:
            proof = hence(claim, first_normal.equation(claim).proof, proof)
        proof = ledger.closed(hence(first_claim, *(renaming().proof for renaming in renamings), proof))
        return hence(conclusion, base.implication(denial, proof), axiom("entries", conclusion))

    final = scope.restated(known)
    return PreparedGoal(final, normal_claim, claim, tuple(facts), tuple(steps), basis, basis_equations, conclude)


def _given(fact: Term) -> list[Proof]:
    return [assumed(fact)]


def _by_entries(fact: Term) -> list[Proof]:
    return [assumed(fact), axiom("entries", fact)]


def _with_put_in(ledger: Ledger, fact: Term, old: Term, new: Term, why: Derivation) -> Term:
    return ledger.add(swap(fact, {old: new}), lambda: (assumed(fact), replaced(fact, [why()]).proof))


def _basis(normal: Normaliser, written: Sequence[Term]) -> tuple[dict[Term, Term], list[Term]]:
    """Solve `written sum == its normal form` for one basic sum each, where that is linear with rational weights.

    With the written sums whose equations were solved.
    """
    solved: dict[Term, Term] = {}
    kept, used = set[Term](), []
    for total in written:
        form = normal.of(total)
        parts = linear_parts(with_values(form, solved))
        free = [part for part in parts if part.op == "sum" and part not in kept and part is not total]
        if len(linear_parts(form)) == 1:
            kept.update(linear_parts(form))
        elif free and total not in parts and all(part.op == "sum" for part in parts):
            value = {free[0]: free[0] + (total - with_values(form, solved)) / parts[free[0]]}
            solved = {**{name: with_values(known, value) for name, known in solved.items()}, **value}
            kept.add(total)
            used.append(total)
    return solved, used


def _normal(ledger: Ledger, scope: SumScope, fact: Term) -> Term:
    """Sums under `all` wait for an instance, since most such facts are guards that are never used."""
    valued = _VALUED_FOLDS - {"sum"} if fact.op == "all" else _VALUED_FOLDS
    if operators(fact).isdisjoint(valued) and fact.free.isdisjoint(scope.definitions):
        return fact
    normal = normaliser(scope)
    return ledger.add(normal.of(fact), lambda: (assumed(fact), normal.equation(fact).proof))


def _is_idle(fact: Term) -> bool:
    """Whether it only says what guards such as `1 + abs(x) != 0` do. It would be instantiated again and again."""

    def never_zero(term: Term) -> Term | None:
        if term.op != "eq" or term.args[1] is not ZERO or term.args[0].shape:
            return None
        parts = linear_parts(term.args[0])
        is_signed = all(c > 0 and (part is ONE or part.op in ("abs", "exp")) for part, c in parts.items())
        return FALSE if ONE in parts and is_signed else None

    return rewrite(fact, never_zero) is TRUE


def _parts(fact: Term, reason: Reason) -> Iterator[tuple[Term, Reason]]:
    """Formulas that together say the same, with negation and `all` moved inside where that splits them."""
    inner = fact.args[0] if fact.op == "not" else fact
    if fact.op == "and":
        yield from (part for arg in fact.args for part in _parts(arg, reason))
    elif fact.op == "not" and inner.op == "or":
        yield from (part for arg in inner.args for part in _parts(not_(arg), reason))
    elif fact.op == "all" or (fact.op == "not" and inner.op == "any"):
        loop, body = folds.opened(inner)

        def at_index() -> list[Proof]:
            return [
                *reason(),
                assumed(loop.contains(loop.variable)),
                conditional(axiom("at_index", inner, loop.variable)),
            ]

        def generalised(part: Term, why: Reason) -> list[Proof]:
            return [folds.everywhere(loop, hence(part, *why()))]

        for part, why in _parts(body if inner is fact else not_(body), at_index):
            yield loop.all(part), partial(generalised, part, why)
    else:
        yield fact, reason


def _with_equals_put_in(ledger: Ledger, facts: list[Term], claim: Term) -> tuple[list[Term], Term, list[Derivation]]:
    """Write out a variable that names a fold, and use equations between indices, which folds would hide."""
    renamings: list[Derivation] = []
    for number in range(len(facts)):
        fact = facts[number]
        if fact.op != "eq" or fact.args[0].shape or fact.args[0].kind == "bool":
            continue
        for name, value in (fact.args, fact.args[::-1]):
            is_name = name.op == "var" and name.kind == "real" and value.height > 0 and name not in value.free
            is_label = name.op == "index" and name.kind == value.kind == "int" and value.op in ("index", "var")
            if is_name or is_label:
                why = partial(shown, name, value, assumed(fact))
                renamings.append(partial(replaced, claim, [why()]))
                claim = swap(claim, {name: value})
                facts = [other if other is fact else _with_put_in(ledger, other, name, value, why) for other in facts]
                break
    return facts, claim, renamings


def _definitions(ledger: Ledger, facts: Sequence[Term], earlier: Mapping[Term, Term]) -> dict[Term, Term]:
    found = dict(earlier)
    for fact in (fact for fact in facts if fact.op == "all"):
        loop, body = folds.opened(fact)
        for entry, value in (body.args, body.args[::-1]) if body.op == "eq" and body.args[0].kind != "bool" else ():
            if entry.op == "index" and entry.args[1:] == (loop.variable,) and entry.args[0].op == "var":
                vector = entry.args[0]
                if vector not in value.free and not any(vector in other.free for other in found.values()):
                    found[vector] = ledger.add(loop.all(eq(entry, value)), partial(_given, fact))
    return found


def _chains(fact: Term) -> Iterator[tuple[Term, Reason]]:
    """From `f(i) <= f(i + 1)` all along a range, the same for any two places in order."""
    if fact.op != "all":
        return
    loop, body = folds.opened(fact)
    index = loop.variable

    def by_induction(value: Term, backward: bool) -> list[Proof]:
        return [folds.transitive(loop, body.op, value, axiom("at_index", fact, index), backward=backward)]

    for backward in (False, True) if body.op in COMPARISONS and index in body.free else ():
        earlier, later = body.args[:: -1 if backward else 1]
        if not earlier.shape and rewrite(substitute(earlier, {index: index + 1})) is rewrite(later):
            others = folds.Loop(fresh("j", "int"), index + 1, loop.stop + 1)
            pair = (earlier, substitute(earlier, {index: others.variable}))
            yield (
                loop.all(others.all(build(body.op, *pair[:: -1 if backward else 1]))),
                partial(by_induction, earlier, backward),
            )
