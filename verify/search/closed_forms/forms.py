"""The closed forms that stand for unknown functions, sets and sequences.

A function is a sum of a few pieces, each a multiple of a profile of one affine form: sums of squares give every
quadratic. A set is cut out by one or two such conditions. A search changes one field of one piece at a time.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import product
from random import Random

from ....spec.language.core.algebra import add, and_, build, eq, ite, mul, or_
from ....spec.language.core.binders import close_function, fresh
from ....spec.language.core.terms import FALSE, ONE, TRUE, ZERO, Term, make, num
from .estimates import estimate
from .numerics import Function, simple

Profile = Callable[[Term], Term]

LEVELS = 3  # of the profiles: the higher ones are rarer in counterexamples, and harder to prove things of
HALF = Fraction(1, 2)
NUMBERS = tuple(
    map(
        Fraction,
        ("0", "1", "-1", "2", "1/2", "-2", "-1/2", "3", "1/4", "4", "3/2", "-3", "3/4", "1/3", "5", "8", "1/8"),
    )
)


def _size(s: Term) -> Term:
    return build("abs", s)


def _from_zero(t: Term, value: Term) -> Term:
    """A closed form is total, also where no claim can read it."""
    return ite(t >= 0, value, 0)


_ON_REALS: dict[str, tuple[int, Profile]] = {
    "constant": (0, lambda s: ONE),
    "linear": (0, lambda s: s),
    "square": (0, lambda s: s**2 / 2),
    "abs": (1, _size),
    "hinge": (1, lambda s: build("max", s, 0)),
    "Huber": (1, lambda s: ite(_size(s) <= 1, s**2 / 2, _size(s) - HALF)),
    "squared hinge": (1, lambda s: build("max", s, 0) ** 2 / 2),
    "clip": (1, lambda s: build("max", build("min", s, 1), -1)),
    "step": (2, lambda s: ite(s > 0, 1, 0)),
    "spike": (2, lambda s: ite(eq(s, 0), 1, 0)),
    "cube": (2, lambda s: s**3),
    "fourth power": (2, lambda s: s**4),
    "bump": (2, lambda s: 1 / (1 + s**2)),
    "sigmoid": (2, lambda s: s / (1 + _size(s))),
    "hyperbola": (2, lambda s: build("sqrt", 1 + s**2)),
    "exponential": (2, lambda s: build("exp", s)),
}
_RATIOS = {"1/2": 0, "-1": 1, "2": 1, "-1/2": 1, "3/4": 1, "1/4": 2}
_ON_INDICES: dict[str, tuple[int, Profile]] = {
    "constant": (0, lambda t: ONE),
    "first": (0, lambda t: ite(eq(t, 0), 1, 0)),
    "second": (0, lambda t: ite(eq(t, 1), 1, 0)),
    "first two": (0, lambda t: ite(t < 2, 1, 0)),
    "third": (1, lambda t: ite(eq(t, 2), 1, 0)),
    "linear": (1, lambda t: t),
    "harmonic": (1, lambda t: _from_zero(t, 1 / (t + 1))),
    "telescoping": (2, lambda t: _from_zero(t, 1 / ((t + 1) * (t + 2)))),
    "alternating": (2, lambda t: _from_zero(t, num(-1) ** t / (t + 1))),
    **{f"ratio {q}": (level, lambda t, q=q: num(Fraction(q)) ** t) for q, level in _RATIOS.items()},
}
_CONDITIONS: dict[str, tuple[int, Callable[[Term, list[Term], Fraction], Term]]] = {
    "everything": (0, lambda s, offsets, scale: TRUE),
    "nothing": (0, lambda s, offsets, scale: FALSE),
    "point": (0, lambda s, offsets, scale: _at_zero(offsets)),
    "half-space": (0, lambda s, offsets, scale: build("le", *_apart(s)[:: 1 if scale < 0 else -1])),
    "ball": (0, lambda s, offsets, scale: _in_ball("le", offsets, abs(scale))),
    "two points": (0, lambda s, offsets, scale: or_(_at_zero(offsets), _at_zero([offsets[0] - scale, *offsets[1:]]))),
    "plane": (0, lambda s, offsets, scale: eq(*_apart(s))),
    "open half-space": (1, lambda s, offsets, scale: build("lt", *_apart(s)[:: 1 if scale < 0 else -1])),
    "open ball": (1, lambda s, offsets, scale: _in_ball("lt", offsets, abs(scale))),
}


def _apart(affine: Term) -> tuple[Term, Term]:
    """The two sides of `affine == 0`, with the constant on the right."""
    constant = affine.args[-1] if affine.op == "add" and affine.args[-1].op == "num" else ZERO
    return affine - constant, -constant


def _at_zero(offsets: list[Term]) -> Term:
    return and_(*(eq(*_apart(x)) for x in offsets))


def _in_ball(op: str, offsets: list[Term], radius: Fraction) -> Term:
    if len(offsets) > 1:
        return build(op, add(*(x**2 for x in offsets)), radius**2)
    x, centre = _apart(offsets[0])
    return and_(build(op, centre - radius, x), build(op, x, centre + radius))


@dataclass(frozen=True)
class Piece:
    profile: str
    scale: Fraction
    weights: tuple[Fraction, ...]  # of the coordinates; with none but 0, the piece is summed over all coordinates
    shift: Fraction
    outputs: tuple[Fraction, ...]  # its share in each entry of the value; with none but 0, each has its own coordinate


@dataclass(frozen=True)
class Form:
    types: tuple[Term, ...]  # of the parameters and the values, with fixed lengths
    pieces: tuple[Piece, ...] = ()
    is_union: bool = False

    @property
    def is_set(self) -> bool:
        return self.types[-1].kind == "bool"

    @property
    def profiles(self) -> dict[str, int]:
        table = _CONDITIONS if self.is_set else _ON_INDICES if self._is_sequence else _ON_REALS
        return {name: level for name, (level, _) in table.items()}

    @property
    def _is_sequence(self) -> bool:
        return len(self.types) == 2 and self.types[0].kind == "int" and not self.types[0].shape

    @property
    def term(self) -> Term:
        return _term(self)

    @property
    def size(self) -> float:
        """How hard it is to read, and to prove things of."""
        ranks = list(self.profiles)
        return sum(
            4 + ranks.index(piece.profile) + sum(map(complexity, (piece.scale, piece.shift, *piece.weights)))
            for piece in self.pieces
        )

    @cached_property
    def function(self) -> Function:
        return _compiled(self.term)

    def with_piece(self, random: Random, level: int) -> "Form":
        return replace(self, pieces=(*self.pieces, self._piece(random, level)), is_union=random.random() < 0.5)

    def changed(self, random: Random, level: int) -> "Form":
        if not self.pieces or (len(self.pieces) < (2 if self.is_set else 3) and random.random() < 0.2):
            return self.with_piece(random, level)
        place, new = random.randrange(len(self.pieces)), self._piece(random, level)
        fields = [
            "profile",
            "scale",
            "scale",
            "shift",
            *["weights"] * (len(new.weights) > 1),
            *["outputs"] * (len(new.outputs) > 1),
        ]
        field = random.choice([*fields, *[""] * (len(self.pieces) > 1)])
        middle = [replace(self.pieces[place], **{field: getattr(new, field)})] if field else []
        return replace(self, pieces=(*self.pieces[:place], *middle, *self.pieces[place + 1 :]))

    def simpler(self) -> list["Form"]:
        plainest = (
            replace(piece, profile=name, scale=scale, shift=NUMBERS[0])
            for piece in self.pieces[:1]
            for name in list(self.profiles)[:4]
            for scale in NUMBERS[1:3]
        )
        found = [form for piece in plainest if (form := replace(self, pieces=(piece,))).size < self.size]
        for place, piece in enumerate(self.pieces):
            plain = list(self.profiles)
            others = [replace(piece, profile=name) for name in plain[: min(plain.index(piece.profile), 4)]]
            others += [replace(piece, shift=x) for x in NUMBERS[: min(NUMBERS.index(piece.shift), 3)]]
            others += [replace(piece, scale=x) for x in NUMBERS[1 : min(NUMBERS.index(piece.scale), 5)]]
            for middle in ((), *((other,) for other in others)):
                found.append(replace(self, pieces=(*self.pieces[:place], *middle, *self.pieces[place + 1 :])))
        return found

    def _piece(self, random: Random, level: int) -> Piece:
        def some(count: int) -> tuple[Fraction, ...]:
            if count == 1 or random.random() < 0.25:
                return (NUMBERS[count == 1],) * count
            return tuple(random.choices(NUMBERS[:3], (2, 3, 2), k=count))

        is_whole = self.types[-1].kind == "int"
        names = [name for name, own in self.profiles.items() if own <= level]
        names += names[1:] * 2  # the plainest is tried anyway, as what the others shrink to
        scale = (number(random, is_whole) if random.random() < 0.8 else None) or NUMBERS[1]
        shift = number(random, is_whole) if random.random() < 0.5 and not self._is_sequence else NUMBERS[0]
        if self.is_set:  # so that the probes meet it
            scale, shift = random.choice(NUMBERS[1:5]), random.choice(NUMBERS[:4])
        inputs = sum(map(_count, self.types[:-1]))
        return Piece(random.choice(names), scale, some(inputs), shift, some(_count(self.types[-1])))


def number(random: Random, is_whole: bool = False) -> Fraction:
    """The simple ones are the likeliest."""
    while is_whole and (found := number(random)).denominator != 1:
        continue
    return found if is_whole else NUMBERS[int(len(NUMBERS) * random.random() ** 1.8)]


@lru_cache(maxsize=4096)
def complexity(x: Fraction | float) -> float:
    near = simple(float(x), 1e-6)
    return (
        20.0
        if near is None
        else math.log2(abs(near.numerator) + near.denominator) + (near < 0) / 2 + (near.denominator > 1) / 4
    )


def parameters(types: Sequence[Term]) -> list[Term]:
    return [fresh("u", part.kind, part.shape) for part in types[:-1]]


def as_function(variables: Sequence[Term], body: Term) -> Term:
    for variable in reversed(variables):
        body = close_function(variable, body)
    return body


def as_array(entries: Sequence[Term], shape: Sequence[int]) -> Term:
    if not shape:
        return entries[0]
    width = len(entries) // shape[0]
    return make("vector", *(as_array(entries[k * width : (k + 1) * width], shape[1:]) for k in range(shape[0])))


def lengths(term: Term) -> tuple[int, ...]:
    return tuple(int(length.data) for length in term.shape)


def _count(term: Term) -> int:
    return math.prod(lengths(term))


@lru_cache(maxsize=4096)
def _compiled(term: Term) -> Function:
    function: Function = estimate(term)
    return function


@lru_cache(maxsize=4096)
def _term(form: Form) -> Term:
    variables, result = parameters(form.types), form.types[-1]
    entries = [
        make("index", x, *map(num, places)) if places else x
        for x in variables
        for places in product(*map(range, lengths(x)))
    ]
    coordinates = [ite(x, 1, 0) if x.kind == "bool" else x for x in entries]
    if result.op == "distributions":
        values = [num(Fraction(1, lengths(result)[-1]))] * _count(result)
    elif form.is_set:
        conditions = [_condition(piece, coordinates) for piece in form.pieces]
        values = [(or_ if form.is_union and conditions else and_)(*conditions)] * _count(result)
    else:
        table = _ON_INDICES if form._is_sequence else _ON_REALS
        parts = [_values(piece, table[piece.profile][1], coordinates) for piece in form.pieces]
        values = [add(*(part[place] for part in parts)) for place in range(_count(result))]
        values = [build("floor", value) if result.kind == "int" else value for value in values]
    return as_function(variables, as_array(values, lengths(result)))


def _affine(piece: Piece, coordinates: list[Term]) -> Term:
    weights = piece.weights if any(piece.weights) else [Fraction(1)] * len(coordinates)
    return add(*map(mul, weights, coordinates), -piece.shift)


def _condition(piece: Piece, coordinates: list[Term]) -> Term:
    centre = (
        [piece.shift * weight for weight in piece.weights] if any(piece.weights) else [piece.shift] * len(coordinates)
    )
    offsets = [x - middle for x, middle in zip(coordinates, centre, strict=True)]
    return _CONDITIONS[piece.profile][1](_affine(piece, coordinates), offsets, piece.scale)


def _values(piece: Piece, profile: Profile, coordinates: list[Term]) -> list[Term]:
    each = [profile(x - piece.shift) for x in coordinates]
    if not any(piece.outputs):
        return [piece.scale * each[place % len(each)] for place in range(len(piece.outputs))]
    value = profile(_affine(piece, coordinates)) if any(piece.weights) else add(*each)
    if value.op == "ite" and value.args[2] is ZERO:
        return [ite(value.args[0], piece.scale * share * value.args[1], 0) for share in piece.outputs]
    return [piece.scale * share * value for share in piece.outputs]
