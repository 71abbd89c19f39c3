"""A picture of where a claim fails, for one or two real variables, or of the closed forms in its witness.

Each point is evaluated exactly.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby, islice
from math import isfinite

from markupsafe import Markup, escape

from ...spec.language.core.functions import signature
from ...spec.language.core.statement import Statement, Variable
from ...spec.language.core.terms import ONE, Term, subterms
from ...spec.language.meaning.evaluate import Evaluator, Point, Value, evaluate
from ...spec.language.meaning.exact.reals import CannotTell, Undefined, to_float
from ...spec.language.meaning.replay import Outcome, replay
from ..outcomes.witnesses import failing_comparison
from ..search.arrays import flat
from ..toolkit.budget import Deadline, OutOfTime
from .mathml import GREEK

_LEFT, _TOP, _WIDTH, _HEIGHT = 58, 10, 370, 200
_SAMPLES = {1: 160, 2: 48}
_STEPS = 5_000
_SECONDS = 4
_TERMS = 8  # of a sequence
_MAX_MARKS = 8
_CLASSES = {
    Outcome.HOLDS: "holds",
    Outcome.FALSE: "false",
    Outcome.UNDEFINED: "undefined",
    Outcome.EXCLUDED: "excluded",
}


@dataclass(frozen=True)
class Plot:
    svg: Markup
    curves: tuple[str, ...]  # the expressions drawn, for the legend
    sets: tuple[str, ...] = ()  # those that are shaded
    shows_outcomes: bool = True


@dataclass(frozen=True)
class _Axis:
    variable: Variable
    low: Fraction
    high: Fraction

    def samples(self, count: int) -> list[Fraction]:
        return [self.low + (self.high - self.low) * Fraction(k, count) for k in range(count + 1)]

    def position(self, value: float) -> float:
        return float((Fraction(value) - self.low) / (self.high - self.low))


def failure_plot(statement: Statement, witness: Point) -> Plot | None:
    """The neighbourhood of the witness; any other variables keep their values."""
    if statement.has_functions:
        return _closed_forms(statement, witness)
    reals = [variable for variable in statement.variables if variable.type == "real"]
    if len(reals) not in _SAMPLES or not all(abs(to_float(witness[x.term.name])) < 1e300 for x in reals):
        return None
    painter = _Painter(statement, witness)
    with suppress(OutOfTime):
        axes = [painter.axis(variable) for variable in reals]
        return painter.curves(axes[0]) if len(axes) == 1 else painter.region(*axes)
    return None


class _Painter:
    def __init__(self, statement: Statement, witness: Point) -> None:
        self._statement, self._witness, self._deadline = statement, witness, Deadline(_SECONDS)

    def _outcome(self, values: Point) -> Outcome:
        self._deadline.check()
        return replay(self._statement, {**self._witness, **values}, _STEPS)

    def _centre(self, axis_variable: Variable) -> float:
        return to_float(self._witness[axis_variable.term.name])

    def axis(self, variable: Variable) -> _Axis:
        """A range around the witness, narrowed until the assumptions hold on a fair part of it."""
        centre = Fraction(self._centre(variable))
        radius = widest = max(Fraction(2), 2 * abs(centre))
        for _ in range(12):
            samples = _Axis(variable, centre - radius, centre + radius).samples(16)
            valid = [x for x in samples if self._outcome({variable.term.name: x}).is_valid]
            if len(valid) > 3:
                margin = radius / 6  # a little more than the gap between samples
                return _Axis(variable, min(centre, valid[0]) - margin, max(centre, valid[-1]) + margin)
            radius /= 4
        return _Axis(variable, centre - widest, centre + widest)

    def curves(self, axis: _Axis) -> Plot:
        name, samples = axis.variable.term.name, axis.samples(_SAMPLES[1])
        outcomes = [self._outcome({name: x}) for x in samples]
        sides = failing_comparison(self._statement, self._witness)
        heights = [
            [
                self._height(side, {name: x}) if outcome.is_valid else None
                for x, outcome in zip(samples, outcomes, strict=True)
            ]
            for side in sides
        ]
        known = sorted(y for curve in heights for y in curve if y is not None)
        at_witness = [y for side in sides if (y := self._height(side, {})) is not None]
        shown = [
            *known[len(known) // 20 : len(known) - len(known) // 20],
            *at_witness,
        ]  # a pole must not flatten the rest
        low, high = min(shown, default=0.0), max(shown, default=1.0)
        margin = (high - low) / 12 or abs(high) / 2 or 1.0
        low, high = low - margin, high + margin
        parts = list(_bands(outcomes, 0, _HEIGHT))
        for number, curve in enumerate(heights):
            points = [None if y is None else (k / _SAMPLES[1], (y - low) / (high - low)) for k, y in enumerate(curve)]
            parts.append(f'<path class="curve curve-{number}" d="{_path(points)}"/>')
        x = axis.position(self._centre(axis.variable))
        parts.append(f'<path class="marker" d="M{x * _WIDTH:.1f} 0V{_HEIGHT}"/>')
        parts += [_dot(x, (y - low) / (high - low)) for y in at_witness]
        return Plot(_frame(parts, axis, (low, high) if known else None, ""), tuple(map(repr, sides)))

    def _height(self, side: Term, values: Point) -> float | None:
        with suppress(Undefined, CannotTell):
            value = to_float(evaluate(side, {**self._witness, **values}, _STEPS))
            return value if isfinite(value) and abs(value) < 1e300 else None
        return None

    def region(self, across: _Axis, up: _Axis) -> Plot:
        count, parts = _SAMPLES[2], list[str]()
        x_name, y_name, done = across.variable.term.name, up.variable.term.name, 0
        rows = ([self._outcome({x_name: x, y_name: y}) for x in across.samples(count)] for y in up.samples(count))
        for outcomes, alike in groupby(rows):
            done += (height := len(list(alike)))
            parts += _bands(outcomes, _HEIGHT * (1 - (done - 0.5) / count), _HEIGHT * height / count)
        parts.append(_dot(across.position(self._centre(across.variable)), up.position(self._centre(up.variable))))
        return Plot(_frame(parts, across, (float(up.low), float(up.high)), up.variable.name), ())


def _closed_forms(statement: Statement, witness: Point) -> Plot | None:
    """The graphs of the functions and sets on a line, with the points that they are given; or else the sequences."""
    unknowns = [x for x in statement.variables if x.term.kind == "function"]
    on_a_line = [
        x for x in unknowns if len(types := signature(witness[x.term.name])) == 2 and all(map(_is_one_number, types))
    ]
    drawn = [x for x in on_a_line if signature(x.term)[0].op == "reals"]
    sets = [x for x in drawn if signature(x.term)[1].kind == "bool"][:2]
    graphs = [x for x in drawn or on_a_line if signature(x.term)[1].kind != "bool"][:2]
    if not sets and not graphs:
        return None
    marks = dict(islice(_marks(statement, witness), _MAX_MARKS)) if drawn else {}
    if any(abs(place) > 10**6 for place in marks):
        return None
    shown = [Fraction(0), *marks]
    low, high = (min(shown) - 2, max(shown) + 2) if drawn else (Fraction(-1, 2), _TERMS - Fraction(1, 2))
    axis = _Axis(replace((graphs or sets)[0], name="u" if drawn else "t"), low, high)
    places = axis.samples(_SAMPLES[1]) if drawn else list(map(Fraction, range(_TERMS)))
    heights = [[_value_at(witness[x.term.name], place) for place in places] for x in graphs]
    known = [y for curve in heights for y in curve if y is not None]
    bottom, top = min(known, default=0.0), max(known, default=1.0)
    margin = (top - bottom) / 8 or 1.0
    bottom, top, parts = bottom - margin, top + margin, list[str]()
    for number, x in enumerate(sets):
        parts += _shading(witness[x.term.name], axis, _HEIGHT * number / len(sets), _HEIGHT / len(sets))
    for number, curve in enumerate(heights):
        points = [
            None if y is None else (axis.position(float(u)), (y - bottom) / (top - bottom))
            for u, y in zip(places, curve, strict=True)
        ]
        parts.append(f'<path class="curve curve-{number}" d="{_path(points)}"/>')
        parts += [] if drawn else [_dot(*point) for point in points if point]
    for number, (place, names) in enumerate(sorted(marks.items())):
        across = axis.position(float(place))
        parts.append(f'<path class="marker" d="M{across * _WIDTH:.1f} 0V{_HEIGHT}"/>')
        parts.append(f'<text x="{across * _WIDTH + 4:.1f}" y="{13 + 13 * (number % 3)}">{_label(names)}</text>')
        there = (_value_at(witness[x.term.name], place) for x in graphs)
        parts += [_dot(across, (y - bottom) / (top - bottom)) for y in there if y is not None]
    svg = _frame(parts, axis, (bottom, top) if known else None, "")
    return Plot(svg, tuple(x.name for x in graphs), tuple(x.name for x in sets), shows_outcomes=False)


def _is_one_number(declared: Term) -> bool:
    return all(length is ONE for length in declared.shape)


def _marks(statement: Statement, witness: Point) -> Iterator[tuple[Fraction, str]]:
    """The places of the variables that functions are applied to, and of the first terms of such sequences."""
    parts = subterms(*statement.assumptions, statement.show, into_binders=True)
    given = {x for part in parts if part.op in ("apply", "grad", "subgradient") for x in part.args[1:]}
    names: dict[Fraction, list[str]] = {}
    for variable in statement.variables:
        term, value = variable.term, witness[variable.term.name]
        if term.kind == "function" and signature(term)[0].op == "positions" and len(signature(term)) == 2:
            terms = {f"{variable.name}[{t}]": _value_at(value, Fraction(t)) for t in range(3)}
            found = terms if _is_one_number(signature(value)[1]) and any(term in x.free for x in given) else {}
        elif term.kind == "real" and (term in given or len(term.shape) == 1) and len(entries := flat(value)) == 1:
            found = {variable.name: to_float(entries[0])}
        else:
            continue
        for name, place in found.items():
            if place is not None and isfinite(place):
                names.setdefault(Fraction(place), []).append(name)
    return ((place, ", ".join(found)) for place, found in names.items())


def _value_at(function: Term, place: Fraction) -> float | None:
    argument: Value = place
    for _ in signature(function)[0].shape:
        argument = (argument,)
    with suppress(Undefined, CannotTell):
        (value,) = flat(Evaluator({}, _STEPS).call(function, [argument]))
        return height if abs(height := float(value) if isinstance(value, bool) else to_float(value)) < 1e300 else None
    return None


def _shading(members: Term, axis: _Axis, top: float, height: float) -> Iterator[str]:
    """The grid holds every simple number, so that a single point of a set shows as a thin strip."""
    step = Fraction(1, 24) * max(1, (axis.high - axis.low) // 24)
    places = [k * step for k in range(axis.low // step, axis.high // step + 2)]
    for is_member, run in groupby(places, key=lambda place: _value_at(members, place)):
        first, *_, last = [axis.position(float(place)) * _WIDTH for place in run] * 2
        if is_member:
            box = f'x="{first - 2:.1f}" y="{top:.1f}" width="{last - first + 4:.1f}" height="{height:.1f}"'
            yield f'<rect class="holds member" {box}/>'


def _bands(outcomes: Sequence[Outcome], top: float, height: float) -> Iterator[str]:
    step, start = _WIDTH / (len(outcomes) - 1), -0.5
    for outcome, run in groupby(outcomes):
        length = len(list(run))
        if outcome in _CLASSES:
            box = f'x="{start * step:.1f}" y="{top:.2f}" width="{length * step:.1f}" height="{height:.2f}"'
            yield f'<rect class="{_CLASSES[outcome]}" {box}/>'
        start += length


def _path(points: Sequence[tuple[float, float] | None]) -> str:
    commands, pen = [], "M"
    for point in points:
        if point is not None and abs(point[1]) < 5:
            commands.append(f"{pen}{point[0] * _WIDTH:.1f} {(1 - point[1]) * _HEIGHT:.1f}")
        pen = "L" if point is not None and abs(point[1]) < 5 else "M"
    return "".join(commands)


def _dot(x: float, y: float) -> str:
    return f'<circle class="witness" cx="{x * _WIDTH:.1f}" cy="{(1 - y) * _HEIGHT:.1f}" r="4"/>'


def _frame(parts: Sequence[str], across: _Axis, vertical: tuple[float, float] | None, vertical_name: str) -> Markup:
    bottom = _TOP + _HEIGHT
    labels = [
        f'<text x="{_LEFT + share * _WIDTH:.1f}" y="{bottom + 15}" text-anchor="middle">{text}</text>'
        for share, text in _ticks(float(across.low), float(across.high))
    ]
    labels += [
        f'<text x="{_LEFT - 5}" y="{bottom - share * _HEIGHT + 4:.1f}" text-anchor="end">{text}</text>'
        for share, text in (_ticks(*vertical) if vertical else ())
    ]
    labels.append(
        f'<text class="name" x="{_LEFT + _WIDTH / 2}" y="{bottom + 32}">{_label(across.variable.name)}</text>'
    )
    upright = f"translate(12 {_TOP + _HEIGHT / 2}) rotate(-90)"
    labels.append(f'<text class="name" transform="{upright}">{_label(vertical_name)}</text>')
    box = f'x="{_LEFT}" y="{_TOP}" width="{_WIDTH}" height="{_HEIGHT}"'
    return Markup(
        f'<svg class="plot" viewBox="0 0 {_LEFT + _WIDTH + 14} {bottom + 40}" role="img" '
        'aria-label="Where the claim fails">'
        f'<svg {box}>{"".join(parts)}</svg><rect class="frame" {box}/>{"".join(labels)}</svg>'
    )


def _label(names: str) -> Markup:
    return escape(re.sub(r"\w+", lambda found: GREEK.get(found[0], found[0]), names))


def _ticks(low: float, high: float) -> list[tuple[float, str]]:
    from matplotlib.ticker import MaxNLocator

    values = [float(value) for value in MaxNLocator(4).tick_values(low, high) if low <= value <= high and low < high]
    return [((value - low) / (high - low), f"{value:.8g}".replace("-", "−")) for value in values]
