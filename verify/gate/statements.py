"""A claim's statement as a lock records it: its text in one spelling, and what each name stands for.

Text is kept and not a hash, so that the gate can show what changed, and so that a lock does not
depend on how a release represents terms. A setting counts as if it were written out in the claim.
What only `uses` or `steps` mentions is no part of a statement.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from ...spec.language.core.limits import deep_recursion
from ...spec.language.text.claim import Claim
from ...spec.language.text.operations import BUILT_IN, REDEFINABLE
from ...spec.language.text.parser import parse
from ...spec.language.text.scopes import Definition
from ...spec.language.text.syntax import Name, free_names
from ...spec.language.text.unparse import canonical
from ..outcomes.procedures import Procedure

# `show` is text, and `vars`, `let`, `assume` and `names` are lists of text. Older entries have no `names`.
Written = Mapping[str, Any]

_VARIABLE, _BUILT_IN = "the variable", "the built-in"
_FIRST_REDEFINABLE = ("norm", "iff", "xlogy", "True", "False", "outer", "diag", "factorial", "binomial")


class _Names:
    """What each name stands for, in a claim's statement and in every definition that it reaches."""

    def __init__(self, claim: Claim) -> None:
        self._variables = claim.compiled.scope.variables
        self.reached: dict[Definition, str] = {}  # with a label that two share only if they mean the same
        self.meanings: dict[str, dict[str, str]] = defaultdict(dict)  # by name, and then by where it stands
        self._variants: dict[str, list[dict[str, str]]] = defaultdict(list)
        with deep_recursion():
            mentions = (name for text in (*claim.assumptions.values(), claim.show) for name in free_names(parse(text)))
            self._record("the claim", self._resolve(mentions, claim.compiled.scope.definitions))

    def shadowed(self) -> list[str]:
        """The meaning in each place, for the names that have several. The others need no such line."""
        return sorted(
            f"{name} in {place} is {meaning}"
            for name, places in self.meanings.items()
            if len(set(places.values())) > 1
            for place, meaning in places.items()
        )

    def _resolve(self, mentions: Iterable[Name], visible: Mapping[str, Definition]) -> dict[str, str]:
        return {
            name: self._label(visible[name]) if name in visible else _VARIABLE if name in self._variables else _BUILT_IN
            for name in (mention.name for mention in mentions)
        }

    def _label(self, definition: Definition) -> str:
        if definition not in self.reached:
            mentions = free_names(definition.body, frozenset(definition.parameters or ()))
            resolved, line = self._resolve(mentions, definition.earlier), _line(definition)
            variants = self._variants[line]
            variants += [resolved] * (resolved not in variants)
            self.reached[definition] = f"`{line}`" + "'" * variants.index(resolved)
            self._record(self.reached[definition], resolved)
        return self.reached[definition]

    def _record(self, place: str, resolved: Mapping[str, str]) -> None:
        for name, meaning in resolved.items():
            self.meanings[name][place] = meaning


def statement_of(claim: Claim | Procedure) -> Written:
    if isinstance(claim, Procedure):
        return {"vars": [], "let": [], "names": [], "assume": [], "show": " ".join(claim.show.split())}
    names, declared = _Names(claim), claim.statement.variables
    stated = [
        variable.term
        for variable in declared
        if variable.name in claim.vars or _VARIABLE in names.meanings.get(variable.term.name, {}).values()
    ]
    needed = {part for term in stated for part in term.free}
    return {
        "vars": sorted(f"{variable.term.name}: {variable.type}" for variable in declared if variable.term in needed),
        "let": [_line(definition) for definition in claim.compiled.definitions if definition in names.reached],
        "names": names.shadowed(),
        "assume": [canonical(text) for text in claim.assumptions.values()],
        "show": canonical(claim.show),
    }


def comparable(locked: Written, claim: Claim | Procedure) -> tuple[Written, Written]:
    """The locked statement and today's, in forms that are equal unless the lock can see a change."""
    today = statement_of(claim)
    if "names" in locked:  # which says all that the order of the definitions, or a repeat among them, could
        return {**locked, "let": sorted(set(locked["let"]))}, {**today, "let": sorted(set(today["let"]))}
    known = _without_uses(locked, today, claim) if isinstance(claim, Claim) else locked
    return {**known, "names": today["names"]}, today


def _without_uses(locked: Written, today: Written, claim: Claim) -> Written:
    """An older entry also lists the variables, and last of all the definitions, that only `uses` mentioned.

    It does not say which they are. One that today's statement lacks is taken for such, unless the
    statement has its name: then the name may have lost that meaning.
    """
    mentioned, count = _Names(claim).meanings, len(today["let"])
    in_uses = {_line(definition) for definition in claim.compiled.definitions[count:]}
    declared = {f"{variable.term.name}: {variable.type}" for variable in claim.statement.variables}
    lost = [line for line in locked["let"][count:] if _name(line) in mentioned and line not in in_uses]
    return {
        **locked,
        "vars": [
            line
            for line in locked["vars"]
            if line in today["vars"] or (_name(line) in mentioned and line not in declared)
        ],
        "let": [*locked["let"][:count], *lost],
    }


def may_hide_rebinding(locked: Written) -> bool:
    """Whether this is an older entry in which a name could change its meaning and leave the text the same."""
    defined = [_name(line) for line in locked["let"]]
    others = {*map(_name, locked["vars"]), *(BUILT_IN - REDEFINABLE), *_FIRST_REDEFINABLE}
    has_rival = len(set(defined)) < len(defined) or not others.isdisjoint(defined)
    return "names" not in locked and len(defined) > 1 and has_rival


def _line(definition: Definition) -> str:
    return f"{canonical(definition.key)} = {canonical(definition.text)}"


def _name(line: str) -> str:
    """What a line of `vars` or `let` declares."""
    return re.split("[:( ]", line, maxsplit=1)[0]
