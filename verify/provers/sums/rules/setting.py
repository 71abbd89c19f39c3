"""A goal made ready: vectors by entries, definitions written out, sums in normal form, witnesses named."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from .....spec.language.core.algebra import (
    build,
    disjuncts,
    eq,
    fold,
    linear_parts,
    not_,
    rewrite,
    substitute,
    swap,
)
from .....spec.language.core.binders import fresh, open_fold
from .....spec.language.core.entries import by_entries
from .....spec.language.core.terms import COMPARISONS, FALSE, ONE, ZERO, Term, operators
from .instances import EXTREMES, QUANTIFIERS, Instances
from .scalars import with_values
from .scope import Background, Scope, sums_in, without_stated

_VALUED_FOLDS = EXTREMES | {"sum", "prod"}


@dataclass(frozen=True)
class Setting:
    """The goal holds if `claim` holds in `scope`."""

    scope: Scope
    claim: Term  # in normal form
    written_claim: Term
    written_facts: tuple[Term, ...]
    steps: tuple[str, ...]
    basis: dict[Term, Term]  # basic sums in terms of the written ones, in which z3 sees fewer unknowns


def prepare(base: Scope, conclusion: Term) -> Setting:
    goal, background = base.goal(conclusion), base.background
    *others, claim = disjuncts(by_entries(goal.conclusion)) or (FALSE,)
    if not operators(claim).isdisjoint(QUANTIFIERS) and claim.op not in COMPARISONS:
        others, claim = [*others, claim], FALSE
    facts = [part for fact in (*map(by_entries, goal.assumptions), *map(not_, others)) for part in _parts(fact)]
    facts = [rewrite(fact, _never_zero) if fact.op == "all" and fact.height > 1 else fact for fact in facts]
    facts, claim = _with_equals_put_in(facts, claim)
    chains = [chain for fact in facts for chain in _chains(fact)]
    written = base.restated([*facts, *chains], replace(background, definitions=_definitions(facts, background)))
    scope = written.restated([_normal(written, fact) for fact in written.facts])
    normal_claim = scope.normal.of(claim)

    instances = Instances([*scope.facts, not_(normal_claim)], background.witnessed)
    found = instances.near([normal_claim, *scope.facts], rounds=3, ends=claim is FALSE)
    found = without_stated(found, scope.facts)
    scope = scope.restated([*scope.facts, *found], replace(scope.background, witnessed=frozenset(instances.witnessed)))
    known = [_normal(scope, fact) if fact in found and sums_in(fact) else fact for fact in scope.facts]
    totals = dict.fromkeys(sums_in(claim, *facts, normal_claim, *known))
    for total in totals:
        form = {total: scope.normal.of(total)}
        known += [fact if form[total] is total else swap(fact, form) for fact in scope.sign_facts(total)]
    steps = [f"By transitivity, `{chain}`." for chain in chains]
    steps += [f"In normal form the claim is `{normal_claim}`."] if sums_in(claim) and normal_claim is not claim else []
    basis = _basis(scope, sums_in(claim, *facts))
    return Setting(scope.restated(known), normal_claim, claim, tuple(facts), tuple(steps), basis)


def _basis(scope: Scope, written: Sequence[Term]) -> dict[Term, Term]:
    """Solve `written sum == its normal form` for one basic sum each, where that is linear with rational weights."""
    solved: dict[Term, Term] = {}
    kept: set[Term] = set()
    for total in written:
        form = scope.normal.of(total)
        parts = linear_parts(with_values(form, solved))
        free = [part for part in parts if part.op == "sum" and part not in kept and part is not total]
        if len(linear_parts(form)) == 1:
            kept.update(linear_parts(form))
        elif free and total not in parts and all(part.op == "sum" for part in parts):
            value = {free[0]: free[0] + (total - with_values(form, solved)) / parts[free[0]]}
            solved = {**{name: with_values(known, value) for name, known in solved.items()}, **value}
            kept.add(total)
    return solved


def _normal(scope: Scope, fact: Term) -> Term:
    """Sums under `all` wait for an instance, since most such facts are guards that are never used."""
    folds = _VALUED_FOLDS - {"sum"} if fact.op == "all" else _VALUED_FOLDS
    plain = operators(fact).isdisjoint(folds) and fact.free.isdisjoint(scope.background.definitions)
    return fact if plain else scope.normal.of(fact)


def _never_zero(term: Term) -> Term | None:
    """Settle guards such as `1 + abs(x) != 0`, which would otherwise be instantiated again and again."""
    if term.op != "eq" or term.args[1] is not ZERO or term.args[0].shape:
        return None
    parts = linear_parts(term.args[0])
    positive = ONE in parts and all(c > 0 and (part is ONE or part.op in ("abs", "exp")) for part, c in parts.items())
    return FALSE if positive else None


def _parts(fact: Term) -> Iterator[Term]:
    """Formulas that together say the same, with negation and `all` moved inside where that splits them."""
    inner = fact.args[0] if fact.op == "not" else fact
    if fact.op == "and":
        yield from (part for arg in fact.args for part in _parts(arg))
    elif fact.op == "not" and inner.op == "or":
        yield from (part for arg in inner.args for part in _parts(not_(arg)))
    elif fact.op == "all" or (fact.op == "not" and inner.op == "any"):
        each = open_fold(inner)
        body = each.body if inner is fact else not_(each.body)
        yield from (fold("all", each.index, each.start, each.stop, part) for part in _parts(body))
    else:
        yield fact


def _with_equals_put_in(facts: list[Term], claim: Term) -> tuple[list[Term], Term]:
    """Write out a variable that names a fold, and use equations between indices, which folds would hide."""
    for number in range(len(facts)):
        fact = facts[number]
        if fact.op != "eq" or fact.args[0].shape or fact.args[0].kind == "bool":
            continue
        for name, value in (fact.args, fact.args[::-1]):
            is_name = name.op == "var" and name.kind == "real" and value.height > 0 and name not in value.free
            is_label = name.op == "index" and name.kind == value.kind == "int" and value.op in ("index", "var")
            if is_name or is_label:
                claim = swap(claim, {name: value})
                facts = [other if other is fact else swap(other, {name: value}) for other in facts]
                break
    return facts, claim


def _definitions(facts: Sequence[Term], background: Background) -> dict[Term, Term]:
    found = dict(background.definitions)
    for fact in facts:
        each = open_fold(fact) if fact.op == "all" else None
        if each is None or each.body.op != "eq" or each.body.args[0].kind == "bool":
            continue
        for entry, value in (each.body.args, each.body.args[::-1]):
            if entry.op == "index" and entry.args[1:] == (each.index,) and entry.args[0].op == "var":
                vector = entry.args[0]
                if vector not in value.free and not any(vector in earlier.free for earlier in found.values()):
                    found[vector] = fold("all", each.index, each.start, each.stop, eq(entry, value))
    return found


def _chains(fact: Term) -> Iterator[Term]:
    """From `f(i) <= f(i + 1)` all along a range, the same for any two places in order."""
    each = open_fold(fact) if fact.op == "all" else None
    if each is None or each.body.op not in COMPARISONS or each.index not in each.body.free:
        return
    for flipped, (earlier, later) in enumerate((each.body.args, each.body.args[::-1])):
        if not earlier.shape and rewrite(substitute(earlier, {each.index: each.index + 1})) is rewrite(later):
            other = fresh("j", "int")
            pair = (earlier, substitute(earlier, {each.index: other}))
            ordered = fold(
                "all", other, each.index + 1, each.stop + 1, build(each.body.op, *pair[:: -1 if flipped else 1])
            )
            yield fold("all", each.index, each.start, each.stop, ordered)
