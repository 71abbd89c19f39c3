"""Proper colourings of a graph, given as a symmetric boolean matrix, by z3."""

import time
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Graph: TypeAlias = NDArray[np.bool_]


def fewest_colours(graph: Graph, deadline: float) -> list[int]:
    """Colour with as few colours as possible, or raise `TimeoutError` with the bounds that were reached."""
    best, clique = _greedy_colouring(graph), _greedy_clique(graph)
    while (used := max(best) + 1) > len(clique):
        try:
            problem = _Problem(graph, used - 1, deadline)
            # A clique needs distinct colours, and which ones it gets is only a matter of naming.
            problem.solver.add([problem.has[vertex][colour] for colour, vertex in enumerate(clique)])
            better = problem.solve()
        except TimeoutError:
            raise TimeoutError(f"out of time: from {len(clique)} to {used} states are needed") from None
        if better is None:
            break
        best = renumbered(better)
    return best


def all_colourings(graph: Graph, colours: int, deadline: float) -> Iterator[list[int]]:
    """Yield each partition into at most `colours` independent sets once."""
    import z3

    problem = _Problem(graph, colours, deadline)
    # Colours first appear in order, which leaves one naming of each partition.
    appeared = [z3.BoolVal(False, problem.context)] * colours
    for row in problem.has:
        problem.solver.add([z3.Implies(row[c], appeared[c - 1]) for c in range(1, colours)])
        appeared = [z3.Or(before, now) for before, now in zip(appeared, row, strict=True)]
    while (colouring := problem.solve()) is not None:
        yield colouring
        problem.solver.add(z3.Or([z3.Not(row[c]) for row, c in zip(problem.has, colouring, strict=True)]))


def renumbered(colouring: list[int]) -> list[int]:
    """Number the colours in order of first appearance."""
    names: dict[int, int] = {}
    return [names.setdefault(colour, len(names)) for colour in colouring]


class _Problem:
    """`has[v][c]` says that vertex v has colour c."""

    def __init__(self, graph: Graph, colours: int, deadline: float) -> None:
        import z3

        self._deadline = deadline
        self.context = z3.Context()
        self.solver = z3.SolverFor("QF_FD", ctx=self.context)
        self.has: list[list[Any]] = []
        # Clauses go in as text: building each through the Python API takes longer than solving.
        for vertex, neighbours in enumerate(graph):
            self._milliseconds_left()
            row = [z3.Bool(f"v{vertex}c{colour}", self.context) for colour in range(colours)]
            self.has.append(row)
            earlier = np.flatnonzero(neighbours[:vertex]).tolist()
            clauses = [f"(declare-const v{vertex}c{colour} Bool)" for colour in range(colours)]
            for colour in range(colours if earlier else 0):
                taken = " ".join(f"v{other}c{colour}" for other in earlier)
                clauses.append(f"(assert (=> v{vertex}c{colour} (not (or {taken}))))")
            self.solver.from_string("".join(clauses))
            self.solver.add(z3.Or(row), z3.AtMost(*row, 1))

    def _milliseconds_left(self) -> int:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError("out of time while listing the representations")
        return int(min(left, 1e6) * 1000) + 1

    def solve(self) -> list[int] | None:
        import z3

        self.solver.set(timeout=self._milliseconds_left())
        answer = self.solver.check()
        if answer == z3.unknown:
            raise TimeoutError("out of time while listing the representations")
        if answer == z3.unsat:
            return None
        model = self.solver.model()
        return [next(c for c, flag in enumerate(row) if z3.is_true(model.eval(flag))) for row in self.has]


def _greedy_colouring(graph: Graph) -> list[int]:
    """Brélaz's rule: next comes the vertex whose neighbours show the most colours."""
    count = len(graph)
    blocked = np.zeros((count, count + 1), dtype=bool)
    priority = graph.sum(axis=1) / count  # degree breaks ties
    colouring = [0] * count
    for _ in range(count):
        vertex = int(np.argmax(priority))
        colouring[vertex] = colour = int(np.argmin(blocked[vertex]))
        priority += graph[vertex] & ~blocked[:, colour]
        priority[vertex] = -np.inf
        blocked[:, colour] |= graph[vertex]
    return colouring


def _greedy_clique(graph: Graph) -> list[int]:
    degrees = graph.sum(axis=1)
    cliques = []
    for start in np.argsort(-degrees)[:50].tolist():
        clique, candidates = [start], graph[start].copy()
        while candidates.any():
            clique.append(int(np.argmax(degrees * candidates)))
            candidates &= graph[clique[-1]]
        cliques.append(clique)
    return max(cliques, key=len)
