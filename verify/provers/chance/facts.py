"""The assumptions about chance, at the indices and points that a term mentions."""

from collections.abc import Collection, Hashable, Iterator
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from ....spec.language.core.algebra import conjuncts, disjuncts, eq, not_, swap
from ....spec.language.core.binders import close_function, fresh
from ....spec.language.core.chance import is_draw
from ....spec.language.core.functions import apply
from ....spec.language.core.laws import LAWS
from ....spec.language.core.sorts import can_stand_for
from ....spec.language.core.terms import ZERO, Term, make, subterms
from ...kernel.dependence import family_of, position
from ...kernel.errors import Rejected
from ...kernel.proof import Argument, Proof
from ...toolkit.folds import Loop, everywhere
from ...toolkit.instances import UNIVERSAL, at, matches, patterns_for, said_at, variable_for
from ...toolkit.scope import Scope
from ...toolkit.sequents import assumed, hence
from ...toolkit.steps import axiom, instance
from ...toolkit.unknowns import unknown

W = unknown("ω")  # the generic outcome
_MAX_INSTANCES = 12


class Template(NamedTuple):
    """A fact with new variables for those of the quantifiers around it. The proof assumes their ranges."""

    variables: tuple[Term, ...]
    proof: Proof

    @property
    def fact(self) -> Term:
        return self.proof.goal.conclusion


def random(body: Term) -> Term:
    """As a function of the outcome."""
    return close_function(W, body)


def value(function: Term) -> Term:
    """At the generic outcome."""
    return apply(function, W)


def attempted(name: str, *arguments: Argument) -> Proof | None:
    """An axiom, if the terms have the form that it asks for."""
    try:
        return axiom(name, *arguments)
    except Rejected:
        return None


def applied(scope: Scope, name: str, *arguments: Argument, given: Collection[Proof] = ()) -> Proof | None:
    """What an axiom gives, if its side conditions are among what is `given` or hold in the scope."""
    if (rule := attempted(name, *arguments)) is None:
        return None
    forms = scope.context.forms
    known = {forms.formula(part) for proof in given for part in conjuncts(proof.goal.conclusion)}
    needs = [need for need in rule.goal.assumptions if not known.issuperset(conjuncts(forms.formula(need)))]
    proofs = [by_ranges(scope, need) for need in needs]
    return scope.deduce(rule.goal.conclusion, *given, *filter(None, proofs), rule) if all(proofs) else None


def by_ranges(scope: Scope, claim: Term) -> Proof | None:
    """A side condition, which may be about every index of a range."""
    if proof := scope.evident(claim):
        return proof
    if claim.op == "and":
        parts = [by_ranges(scope, part) for part in claim.args]
        return scope.deduce(claim, *filter(None, parts)) if all(parts) else None
    if claim.op == "or" and claim.height:
        return next((scope.deduce(claim, proof) for part in claim.args if (proof := by_ranges(scope, part))), None)
    if claim.op != "all":
        return scope.holds(claim)
    inner = scope.inside(*claim.args[1:3])
    proof = by_ranges(inner, at(claim, inner.index)[1])
    return proof and scope.deduce(claim, everywhere(Loop(inner.index, *claim.args[1:3]), proof))


def templates_of(proof: Proof, variables: tuple[Term, ...] = ()) -> Iterator[Template]:
    fact = proof.goal.conclusion
    if fact.op == "and":
        for part in fact.args:
            yield from templates_of(hence(part, proof), variables)
    elif fact.op in UNIVERSAL:
        step = said_at(fact, variable := variable_for(fact))
        yield from templates_of(hence(step.goal.conclusion, proof, step), (*variables, variable))
    elif fact.op == "or" and fact.args[-1].has_functions:
        *cases, last = disjuncts(fact)
        yield from templates_of(hence(last, *(assumed(not_(case)) for case in cases), proof), variables)
    else:
        yield Template(variables, proof)


@lru_cache(maxsize=4096)
def places(term: Term) -> tuple[tuple[Hashable, Term], ...]:
    """Where it reads arrays and applies functions, whichever outcome it does so at."""
    found = []
    for part in subterms(term, into_binders=True):
        if part.op in ("index", "apply", "grad"):
            root = part.args[0]
            while root.op == "apply":
                root = root.args[0]
            found += [
                ((root, part.op == "index", axis), x) for axis, x in enumerate(part.args[1:]) if x.free <= term.free
            ]
    return tuple(dict.fromkeys(pair for pair in found if pair[1] is not W))


def instances(scope: Scope, template: Template, *focus: Term) -> Iterator[Proof]:
    """Those whose conditions hold."""
    seen = [pair for term in focus for pair in places(term)]
    options = []
    for variable in template.variables:
        found = matches(patterns_for(variable, places(template.fact)), seen) or _namesakes(variable, template, focus)
        options.append([x for x in dict.fromkeys(found) if can_stand_for(x, variable)])
    for values in islice(product(*options), _MAX_INSTANCES):
        proof = _instance(template, values)
        if W not in frozenset().union(*(x.free for x in proof.goal.assumptions)) and (met := scope.apply(proof)):
            yield met


@lru_cache(maxsize=4096)
def _instance(template: Template, values: tuple[Term, ...]) -> Proof:
    return instance(template.proof, dict(zip(template.variables, values, strict=True)))


def _namesakes(variable: Term, template: Template, focus: Collection[Term]) -> list[Term]:
    """For a variable that is no index: the others of its kind that the fact does not have."""
    others = {x for term in focus for x in term.free} - template.fact.free - {W}
    return sorted((x for x in others if x.kind == variable.kind), key=lambda x: x.name)


def primitives(term: Term) -> list[Term]:
    """The random variables, their entries and rows, the draws and the conditional expectations that it is made of."""
    if W not in term.free:
        return []
    if is_primitive(term):
        return [term]
    if term.op in ("sum", "prod", "all", "any", "minimum", "maximum", "array", "function"):
        inner = (x for arg in term.args for x in primitives(arg))
        return list(dict.fromkeys(x if x.free <= term.free else _whole(x) for x in inner))
    return list(dict.fromkeys(x for arg in term.args for x in primitives(arg)))


def _whole(part: Term) -> Term:
    while part.op in ("array", "index"):
        part = part.args[3 if part.op == "array" else 0]
    return part


def is_primitive(term: Term) -> bool:
    entry = term
    while entry.op == "array":
        entry = entry.args[3]
    if entry.op == "index":
        is_row = entry is term or (
            entry.args[-1].op == "var" and entry.args[-1] not in term.free and entry.args[1].free <= term.free
        )
        return is_row and is_primitive(entry.args[0]) and position(entry, W) is not None
    return entry is term and (is_draw(term) or term.op == "conditional" or (term.op == "apply" and term.args[-1] is W))


def parts_read(term: Term, whole: Term) -> list[Term]:
    """The indices at which it reads a random array or sequence, given as a function of the outcome."""
    family = family_of(value(whole), W)
    found = (position(part, W) for part in subterms(term, into_binders=True))
    return list(dict.fromkeys(x[1] for x in found if x and x[0] is family))


def for_every_part(template: Template, identical: Template) -> Template | None:
    """What is said of the law of one part of an `iid` array holds of each."""
    fact, place = template.fact, fresh("i", "int")
    if template.variables or identical.variables or fact.op not in ("integrable", "surely", *LAWS):
        return None
    for first in parts_read(value(fact.args[0]), identical.fact.args[0])[:1]:
        if same := attempted("identical_parts", identical.fact, fact.args[0], first, place):
            moved = axiom("decided_by_law", fact, same.goal.conclusion.args[1].args[1])
            claim = moved.goal.conclusion.args[1]
            return Template((place,), hence(claim, template.proof, identical.proof, same, moved))
    return None


class Moved(NamedTuple):
    term: Term
    proof: Proof


def of_the_other(alike: Template, term: Term, side: int) -> Moved | None:
    """For a term about the law of one side of a `same_law`: the same about the other, and why they agree."""
    own = value(alike.fact.args[side])
    hole = unknown("subject", "bool" if own.kind == "bool" else "real", own.shape)
    if W not in own.free or W in (pattern := swap(value(term.args[0]), {own: hole})).free:
        return None
    same = attempted("functions_of_one_law", alike.fact, close_function(hole, pattern))
    if same is None or hole not in pattern.free:
        return None
    first, second = (make(term.op, function, *term.args[1:]) for function in same.goal.conclusion.args)
    moved, rule = first if side else second, axiom("decided_by_law", first, second.args[0])
    return Moved(moved, hence(eq(term, moved), alike.proof, same, rule))


def for_the_other(template: Template, alike: Template) -> Iterator[Template]:
    """What is said of the law of one side of a `same_law` holds of the other."""
    if not template.variables + alike.variables and template.fact.op in ("integrable", "surely", *LAWS):
        for found in filter(None, (of_the_other(alike, template.fact, side) for side in (0, 1))):
            yield Template((), hence(found.term, template.proof, found.proof))


def is_guard(fact: Term) -> bool:
    """Whether it only says that a norm is defined."""
    return fact.op == "le" and fact.args[0] is ZERO and fact.args[1].op == "matmul" and len(set(fact.args[1].args)) == 1
