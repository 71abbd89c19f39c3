"""What a certificate holds, and its JSON. The checksum only notices accidents: nothing that is read is believed."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import Any

from ....spec.language.core.operators.common import lowered
from ....spec.language.core.sorts import is_well_formed
from ....spec.language.core.statement import Statement
from ....spec.language.core.terms import FALSE, TRUE, as_term, subterms
from ....spec.language.meaning.evaluate import Point, Value
from ...kernel.evaluations import Evaluation
from ...kernel.proof import Argument, Proof
from ...outcomes.evidence import Evidence, Verdict
from ...toolkit.proof_data import Damaged, argument_from_data, argument_to_data, from_data, to_data
from ...toolkit.steps import map_steps

FORMAT = 1

_SETTLED = (Verdict.PROVED, Verdict.VACUOUS, Verdict.REFUTED, Verdict.UNDEFINED)
_OTHER_WITNESS = {"false": Verdict.UNDEFINED, "undefined": Verdict.REFUTED}


@dataclass(frozen=True)
class Certificate:
    proof: Proof | None  # of the claim, or with no point that its assumptions contradict one another
    point: Point | None  # a valid point, or with no proof a witness
    is_solver_free: bool  # also in the work of methods, which is not stored
    link_witnesses: tuple[Point, ...] = ()  # where other links of a chain fail
    evaluations: tuple[Evaluation, ...] = ()  # of what cannot be computed at the points


def is_final(evidence: Evidence, expect: str) -> bool:
    """Whether no further search could improve on it. One could prove a `bounded` claim, or find the other witness."""
    return evidence.verdict in _SETTLED and evidence.verdict is not _OTHER_WITNESS.get(expect)


def fingerprint(statement: Statement, expect: str) -> str:
    """The same for two claims that ask the same, however their `let`s, spacing and notes are written."""
    variables = tuple((variable.type, variable.term) for variable in statement.variables)
    cited = tuple("".join(citation.text.split()) for citation in statement.citations)
    return _digest(argument_to_data((expect, variables, statement.assumptions, statement.show, cited)))


def encode(evidence: Evidence, statement: Statement, expect: str) -> bytes:
    point = evidence.valid_point if evidence.point is None else evidence.point
    proofs = [evidence.proof, *(found.proof for found in evidence.evaluations)]
    document = {
        "format": FORMAT,
        "claim": fingerprint(statement, expect),
        "proof": evidence.proof and to_data(map_steps(evidence.proof, _without_method_work, {})),
        "solver_free": not any(step.rule == "smt" for proof in proofs if proof for step in proof.walk()),
        "point": None if point is None else _point_to_data(point, statement),
        "links": [_point_to_data(link.point, statement) for link in evidence.links if link.point != point],
    }
    if evidence.evaluations:
        document["evaluations"] = list(map(_evaluation_to_data, evidence.evaluations))
    return _compact({**document, "checksum": _digest(document)}) + b"\n"


def decode(content: bytes, statement: Statement, expect: str) -> Certificate:
    """Raises `Damaged`, or whatever else a file of the wrong form leads to."""
    document = json.loads(content)
    if document.pop("checksum") != _digest(document):
        raise Damaged("the checksum is wrong")
    if (document["format"], document["claim"]) != (FORMAT, fingerprint(statement, expect)):
        raise Damaged("it is of another format or claim")
    proof = None if document["proof"] is None else from_data(document["proof"])
    point = None if document["point"] is None else _point_from_data(document["point"], statement)
    links = tuple(_point_from_data(data, statement) for data in document.get("links", ()))
    evaluations = tuple(map(_evaluation_from_data, document.get("evaluations", ())))
    return Certificate(proof, point, bool(document["solver_free"]), links, evaluations)


def _evaluation_to_data(found: Evaluation) -> Any:
    terms = (found.term,) if found.value is None else (found.term, found.value)
    return [argument_to_data(terms), to_data(map_steps(found.proof, _without_method_work, {}))]


def _evaluation_from_data(data: Any) -> Evaluation:
    term, *values = argument_from_data(data[0])
    return Evaluation(term, next(iter(values), None), from_data(data[1]))


def _point_to_data(point: Point, statement: Statement) -> Any:
    return argument_to_data(tuple(_as_terms(point[variable.term.name]) for variable in statement.variables))


def _point_from_data(data: Any, statement: Statement) -> Point:
    names = (variable.term.name for variable in statement.variables)
    return dict(zip(names, map(_as_value, argument_from_data(data)), strict=True))


def _without_method_work(step: Proof) -> Proof:
    """A method is run again, so what it found is not stored."""
    return replace(step, premises=()) if step.rule == "method" else step


def _as_terms(value: Value) -> Argument:
    if isinstance(value, tuple):
        return tuple(map(_as_terms, value))
    return (TRUE if value else FALSE) if isinstance(value, bool) else as_term(value)


def _as_value(item: Argument) -> Value:
    if isinstance(item, tuple):
        return tuple(map(_as_value, item))
    if not all(map(is_well_formed, subterms(item, into_binders=True))):
        raise Damaged("a value is ill-formed")
    return item is TRUE if item.op == "bool" else lowered(item)


def _compact(data: Any) -> bytes:
    return json.dumps(data, separators=(",", ":")).encode()


def _digest(data: Any) -> str:
    return hashlib.sha256(_compact(data)).hexdigest()
