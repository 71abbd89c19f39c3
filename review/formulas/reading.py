"""A statement with the facts that it may use, as the parts of a claim."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...spec.language.text.claim import Claim
from ...spec.language.text.errors import SpecError
from .indexing import Definition, indexing_of
from .laws import is_law
from .translator import Translator, Variable
from .tree import Fold, Node, Number, Quotient, Symbol, Unreadable, mentions, walk
from .values import Value, later
from .vocabulary import MATRIX, Vocabulary

_IN_ITS_OWN_RANGE = re.compile(r"all\(1 <= (\w+) <= (\w+) for \1 in range\(1, \2 \+ 1\)\)")


@dataclass(frozen=True)
class Reading:
    claim: Claim
    premises: tuple[str, ...]  # the text of each definition and then of each fact, in the order given
    conditions: tuple[str, ...]  # that make both sides defined
    forced: tuple[str, ...]  # equations between stated lengths, without which the shapes do not fit
    unknowns: Mapping[str, str]
    conventions: tuple[str, ...]  # definitions that the text does not give, and that are usual
    doubts: tuple[str, ...]
    customs: tuple[str, ...]  # what an author might take for granted: positive numbers, and symmetric matrices
    keys: Mapping[str, Node]  # for each variable of the claim

    @property
    def let_names(self) -> set[str]:
        return {head.partition("(")[0] for head in self.claim.let}


def read(
    statement: Node,
    vocabulary: Vocabulary,
    ranks: Mapping[Node, int],
    definitions: Sequence[Definition] = (),
    facts: Sequence[Node] = (),
    *,
    is_close: bool = False,
) -> Reading:
    """Each definition may use those before it. A fact with a free index holds wherever the statement sums over it."""
    means = _sample_means([statement, *facts, *(x.body for x in definitions)], vocabulary, ranks) if is_close else []
    stated, definitions = definitions, [*means, *definitions]
    indexing = indexing_of([statement, *facts], definitions, vocabulary)
    writer = Translator(vocabulary, ranks, indexing, is_close=is_close)
    for definition in definitions:
        writer.define(definition)
    show = writer.statement(statement)
    folds: dict[str, Fold] = {}
    for part in walk(statement):
        if isinstance(part, Fold):
            folds.setdefault(part.index, part)
    assumed = [writer.for_all(fact, _folds_for(fact, folds)) for fact in facts]
    linked = [writer.variables_in(text) for fact, text in zip(facts, assumed, strict=True) if not is_law(fact)]
    for variables in linked * len(linked):  # a fact that ties a random variable to a fixed one would fix it
        if any(variable.is_random for variable in variables.values()):
            writer.make_random(variables)
    let = {found.head: found.body.text for found in writer.abbreviations.values()}
    forced = [f"{first} == {second}" for first, second in writer.lengths.forced]
    conditions = [condition for condition in writer.conditions if condition not in assumed]
    types = {variable.name: _type(variable) for variable in writer.variables.values()}

    lengths = dict.fromkeys(
        writer.lengths.unknowns_in(" ".join([show, *assumed, *conditions, *types.values(), *let, *let.values()]))
    )
    sizes = {length: writer.names.new(length, f"dim{number}") for number, length in enumerate(lengths, 1)}

    def filled(texts: Sequence[str]) -> tuple[str, ...]:
        return tuple(writer.lengths.filled(text, sizes) for text in texts)

    let = dict(zip(filled(list(let)), filled(list(let.values())), strict=True))
    conditions = [text for text in dict.fromkeys(filled(conditions)) if not _IN_ITS_OWN_RANGE.fullmatch(text)]
    try:
        claim = Claim(
            id="step",
            vars=dict.fromkeys(sizes.values(), "size") | dict(zip(types, filled(list(types.values())), strict=True)),
            let=let,
            assume=[*forced, *conditions, *filled(assumed)],
            show=filled([show])[0],
        )
    except SpecError as error:
        raise Unreadable(f"the claim language refuses the reading: {str(error).splitlines()[0]}") from None
    equations = (f"{re.sub(r': real[^]]*]', '', head)} == {body}" for head, body in let.items())
    written = dict(zip(writer.abbreviations, equations, strict=True))
    own = [x.key if x.key in written else x.left for x in stated]
    premises = (*(written[key] for key in own), *filled(assumed))
    return Reading(
        claim,
        premises,
        tuple(conditions),
        tuple(forced),
        writer.unknowns,
        (*(written[key] for key in writer.abbreviations if key not in own), *writer.conventions),
        tuple(writer.doubts),
        tuple(_customs(writer)),
        {variable.name: key for key, variable in writer.variables.items()},
    )


def _sample_means(nodes: Sequence[Node], known: Vocabulary, ranks: Mapping[Node, int]) -> list[Definition]:
    """A bar over the letter of a family that is summed from 1 to `n` is its mean, if the text never says otherwise."""
    parts = [part for node in nodes for part in walk(node)]
    folds = {(x.index, x.limits) for x in parts if isinstance(x, Fold) and x.limits[:1] == (Number("1"),)}
    if len(folds) != 1:
        return []
    ((index, limits),), found = folds, []
    for mean in dict.fromkeys(x for x in parts if isinstance(x, Symbol) and x.marks == ("bar",) and not x.subscript):
        member = Symbol(mean.letter, (), (index,))
        if member in parts and mean not in known.depends and not ranks.get(mean):
            found.append(Definition(mean, (), Quotient(Fold("sum", index, limits, (), member), limits[1]), mean))
    return found


def _folds_for(fact: Node, folds: Mapping[str, Fold]) -> list[Fold]:
    subscripts = {text for part in walk(fact) for text in getattr(part, "subscript", getattr(part, "written", ()))}
    return [fold for index, fold in folds.items() if index in subscripts and mentions(fact, index)]


def _type(variable: Variable) -> str:
    def array(kind: str, *lengths: str) -> str:
        return f"{kind}[{','.join(lengths)}]" if lengths else kind

    def parameter(value: Value) -> str:
        return array("real", *map(later, value.shape))

    result = array(variable.kind, *["inf"] * variable.is_sequence, *map(later, variable.shape))
    if variable.parameters:
        return f"{', '.join(map(parameter, variable.parameters))} -> {result}"
    return f"random {result}" if variable.is_random else result


def _customs(writer: Translator) -> list[str]:
    customs = []
    for key, variable in writer.variables.items():
        if variable.parameters or variable.is_sequence or variable.kind not in ("real", "int"):
            continue
        stated = writer.vocabulary.lengths.get(key, ())
        is_oblong = len(set(stated)) == MATRIX and None not in stated
        if not variable.shape:
            customs.append(f"{variable.name} > 0")
        elif (
            len(variable.shape) == MATRIX and len(set(map(writer.lengths.find, variable.shape))) == 1 and not is_oblong
        ):
            customs.append(f"pd({variable.name})")
    return customs
