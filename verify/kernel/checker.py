"""Checking a proof, step by step, and recording all that it rests on."""

from typing import Protocol

from ...spec.language.core.sorts import is_well_formed
from ...spec.language.core.terms import RANGED, Term
from . import rules
from .balls import by_balls
from .errors import Rejected, TooLarge, require
from .first_order import script_for
from .goals import Goal
from .normal_form import NormalForms
from .proof import Argument, Proof
from .quadrature import enclosed
from .seal import SEAL
from .smtlib import Script
from .theorem import Theorem
from .unchecked import UNCHECKED_METHODS

GAP = "gap"
_SOLVERS = ("z3", "cvc5")


class Oracle(Protocol):
    """Answers the questions that the kernel poses and cannot settle. Each answer that it uses is listed in `trusts`."""

    def is_unsatisfiable(self, solver: str, script: Script) -> bool: ...

    def has_proved(self, method: str, goal: Goal) -> bool:
        """Whether the method, run in this process, claims the goal."""

    def lemma(self, name: str) -> Theorem | Goal | None:
        """A cited theorem, or the goal of a classical one that the library states without proof."""


class Checker:
    """Checks proofs, and remembers the steps and normal forms that it has seen."""

    def __init__(self, oracle: Oracle) -> None:
        self._forms = NormalForms()
        self._oracle = oracle
        self._trusts: dict[Proof, frozenset[str]] = {}
        self._well_formed: set[Term] = set()

    def check(self, proof: Proof) -> Theorem:
        """The theorem that `proof` proves. Raises `Rejected`."""
        trusts = self.trusts(proof)
        require(GAP not in trusts, "a gap stands outside every method step")
        return Theorem(proof.goal, tuple(sorted(trusts)), SEAL)

    def trusts(self, proof: Proof) -> frozenset[str]:
        """What a proof rests on, `GAP` included. Raises `Rejected`."""
        if proof not in self._trusts:
            below = frozenset[str]().union(*map(self.trusts, proof.premises))
            try:
                self._require_well_formed((proof.goal.terms, proof.arguments))
                require(all(term.kind == "bool" and not term.shape for term in proof.goal.terms), "not a formula")
                self._trusts[proof] = self._step(proof, below)
            except TooLarge:
                raise
            except (Rejected, TypeError, ValueError, LookupError, AttributeError, ArithmeticError) as error:
                raise Rejected(f"`{proof.rule}` does not give `{proof.goal}`: {error}") from error
        return self._trusts[proof]

    def _step(self, proof: Proof, below: frozenset[str]) -> frozenset[str]:
        goal, arguments, premises = proof.goal, proof.arguments, [premise.goal for premise in proof.premises]
        match proof.rule:
            case "smt":
                solver, reading = arguments
                script = script_for(goal, reading)
                require(solver in _SOLVERS and self._oracle.is_unsatisfiable(solver, script), "not confirmed")
                return below | {f"solver:{solver}", *["solver:arb"] * script.has_enclosures}
            case "balls":
                by_balls(goal, *arguments)
                return below | {"solver:arb"}
            case "quadrature":
                require(enclosed(*arguments).covers(goal), "Arb says something else")
                return below | {"solver:arb"}
            case "lemma":
                (name,) = arguments
                cited = self._oracle.lemma(name)
                if isinstance(cited, Theorem):
                    require(cited.goal.covers(goal), "the lemma says something else")
                    return below | set(cited.trusts)
                require(cited is not None and cited.covers(goal), "no lemma of that name says this")
                return below | {f"theorem:{name}"}
            case "method":
                (name,) = arguments
                require(name in UNCHECKED_METHODS, "this method may leave no gap")
                require(self._oracle.has_proved(name, goal), "not confirmed")
                return below - {GAP} | {f"method:{name}"}
            case "gap":
                return below | {GAP}
        rules.RULES[proof.rule](rules.Step(goal, premises, self._forms), *arguments)
        return below

    def _require_well_formed(self, item: Argument) -> None:
        if isinstance(item, tuple):
            for part in item:
                self._require_well_formed(part)
        elif not isinstance(item, Term):
            require(isinstance(item, int | str), "an argument is not plain data")
        elif item not in self._well_formed:
            self._require_well_formed(item.args)
            require(is_well_formed(item), f"a term with `{item.op}` is ill-formed")
            if item.op in RANGED:
                index, inside = item.args[0], item.args[3].free | item.args[4].free
                require(not any(index in x.free for x in inside - {index}), "a variable's length is a bound index")
            self._well_formed.add(item)
