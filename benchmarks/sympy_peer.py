"""sympy beside lemmata, on integrals, limits, series and named laws: python benchmarks/sympy_peer.py FILE...

sympy works out each side of a claim with `integrate`, `limit`, `Sum` and `sympy.stats`, knowing the assumed signs.
Its answer is whether the results agree at a few points that meet the assumptions, so it need prove nothing.
"""

import argparse
import ast
import operator
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from random import Random

import sympy
from sympy import stats

import lemmata
from lemmata.verify.engine.pool import Pool
from lemmata.verify.engine.runner import Settings, available_cores, check_all
from lemmata.verify.outcomes.results import Status

POINTS = 12
TOLERANCE = 1e-9
VALUES = [sympy.Rational(text) for text in ("1", "2", "3", "5", "0", "-1", "-2", "1/2", "1/3", "3/4", "5/2", "-1/2")]
FUNCTIONS = "exp log sqrt sin cos tan asin acos atan sinh cosh tanh erf gamma digamma factorial binomial floor sign"
NAMES = {name: getattr(sympy, name) for name in FUNCTIONS.split()} | {
    "abs": sympy.Abs,
    "min": sympy.Min,
    "max": sympy.Max,
    "ceil": sympy.ceiling,
    "pi": sympy.pi,
    "inf": sympy.oo,
    "E": stats.E,
    "Var": stats.variance,
    "Cov": stats.covariance,
    "Pr": stats.P,
    "entropy": stats.entropy,
    "integral": lambda body, x, a, b: sympy.integrate(body, (x, a, b)),
    "limit": lambda body, x, a, side="+-": sympy.limit(body, x, a, side),
}
SAME_LAWS = "Uniform Exponential Beta ChiSquared Laplace Bernoulli Binomial Poisson Geometric"
LAWS = {name: getattr(stats, name) for name in SAME_LAWS.split()}
LAWS |= {
    "Normal": lambda name, mean, variance: stats.Normal(name, mean, sympy.sqrt(variance)),
    "Gamma": lambda name, shape, rate: stats.Gamma(name, shape, 1 / rate),
}
ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
ARITHMETIC |= {ast.Pow: operator.pow, ast.Mod: operator.mod}
RELATIONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}


def translated(node, names):
    """Raises KeyError or NotImplementedError for what sympy cannot state."""

    def of(part):
        return translated(part, names)

    match node:
        case ast.Constant(value):
            return value if isinstance(value, str) else sympy.nsimplify(value, rational=True)
        case ast.Name(name):
            return names[name]
        case ast.UnaryOp(ast.USub(), operand):
            return -of(operand)
        case ast.BinOp(left, op, right):
            return ARITHMETIC[type(op)](of(left), of(right))
        case ast.IfExp(test, body, other):
            return sympy.Piecewise((of(body), of(test)), (of(other), True))
        case ast.BoolOp(op, parts):
            return (sympy.And if isinstance(op, ast.And) else sympy.Or)(*map(of, parts))
        case ast.Compare():
            return sympy.And(*(sympy.Rel(a, b, op) for a, op, b in links(node, names)))
        case ast.Call(ast.Name(fold), [ast.GeneratorExp(body, [ast.comprehension(ast.Name(name), loop, [])])]):
            k, ends = sympy.Symbol(name, integer=True), [sympy.S.Zero, *map(of, loop.args)][-2:]
            term = translated(body, names | {name: k})
            if fold == "limit":
                return sympy.limit(term, k, sympy.oo)
            return {"sum": sympy.Sum, "prod": sympy.Product}[fold](term, (k, ends[0], ends[1] - 1)).doit()
        case ast.Call(ast.Name("integral" | "limit" as name), [_, ast.Name(bound), *_] as arguments):
            inner = names | {bound: sympy.Symbol(bound, real=True)}
            return names[name](*(translated(argument, inner) for argument in arguments))
        case ast.Call(ast.Name(name), arguments, keywords):
            return names[name](*map(of, arguments), *(of(keyword.value) for keyword in keywords))
    raise NotImplementedError


def links(node, names):
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        return [link for part in node.values for link in links(part, names)]
    if not isinstance(node, ast.Compare):
        raise NotImplementedError
    sides = [translated(side, names) for side in (node.left, *node.comparators)]
    return list(zip(sides, (RELATIONS[type(op)] for op in node.ops), sides[1:], strict=False))


def parsed(text):
    return ast.parse(f"({text})", mode="eval").body


def stated(claim):
    """The links of `show`, and the assumptions on numbers. `sympy.stats` takes all its variables to be independent."""
    names, texts = dict(NAMES), [text for text in claim.assume if not text.startswith("independent(")]
    for name, kind in claim.vars.items():
        if kind in ("real", "int", "size"):
            is_positive = kind == "size" or any(
                t.startswith((f"{name} > 0", f"{name} >= 1", f"0 < {name} ")) for t in texts
            )
            names[name] = sympy.Symbol(name, real=True, integer=kind != "real" or None, positive=is_positive or None)
    laws = [text.split(" ~ ") for text in texts if " ~ " in text]
    if len(laws) > 1 and len(texts) == len(claim.assume):
        raise NotImplementedError
    for name, law in laws:
        names[name] = LAWS[parsed(law).func.id](name, *(translated(part, names) for part in parsed(law).args))
    for name, text in claim.let.items():
        names[name] = translated(parsed(text), names)
    conditions = [translated(parsed(text), names) for text in texts if " ~ " not in text]
    for law in (parsed(law) for _, law in laws if law.split("(")[0] not in ("Uniform", "Bernoulli")):
        positive = law.args[law.func.id in ("Normal", "Laplace") :]  # sympy's formulas take these for granted
        conditions += [translated(parameter, names) > 0 for parameter in positive]
    if any(map(stats.random_symbols, conditions)):
        raise NotImplementedError
    return links(parsed(claim.show), names), reduce(sympy.And, conditions, sympy.true)


def compared(left, relation, right):
    if {left, right} & {sympy.oo, -sympy.oo} and right.is_infinite:
        return "true" if left == right else "false"
    if any(side.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.AccumBounds) for side in (left, right)):
        return "undefined"
    gap = complex((left - right).evalf(30))
    if abs(gap.imag) > TOLERANCE:
        return "undefined"
    return "true" if sympy.Rel(0 if abs(gap) < TOLERANCE else gap.real, 0, relation) else "false"


def answer(claim, report):
    """`true`, `false` or `undefined`, or why there is none."""
    try:
        comparisons, conditions = stated(claim)
    except (KeyError, NotImplementedError, SyntaxError, AttributeError):
        return "cannot state"
    sides = sympy.Tuple(*(side for link in comparisons for side in link[::2]))
    symbols, random, found = sorted(sides.free_symbols | conditions.free_symbols, key=str), Random(0), []
    for _ in range(40 * POINTS if symbols else 1):
        point = {
            symbol: random.choice([x for x in VALUES if x.is_integer or not symbol.is_integer]) for symbol in symbols
        }
        if len(found) < POINTS and all(point[x] > 0 for x in symbols if x.is_positive) and conditions.subs(point):
            if sides.subs(point).has(sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit):
                return "no answer"
            if symbols and sides.subs(point).has(sympy.nan) and not sides.has(sympy.nan):
                continue  # its formula is 0/0 here, which is not held against it
            found += [compared(a.subs(point), relation, b.subs(point)) for a, relation, b in comparisons]
    return next((kind for kind in ("undefined", "false", "true") if kind in found), "no answer")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument(
        "--tags", nargs="*", default=[], help="only the claims with one of these, in files that have any"
    )
    parser.add_argument("--timeout", type=float, default=20)
    options, is_wrong = parser.parse_args(), False
    print("| Claims from | Claims | lemmata: right | wrong | sympy: right | wrong | no answer | cannot state |")
    print(f"|{' --- |' * 8}")
    for file in options.files:
        claims = lemmata.load(file)
        claims = [claim for claim in claims if set(claim.tags) & set(options.tags)] or claims
        results, pool = list(check_all(claims, Settings(options.timeout))), Pool()
        with ThreadPoolExecutor(available_cores()) as threads:
            replies = list(threads.map(lambda claim: pool.call("sympy_peer:answer", claim, options.timeout), claims))  # noqa: B023
        pool.close()
        theirs = {claim.id: judged(claim, reply.value) for claim, reply in zip(claims, replies, strict=True)}
        wrong = sum(result.status is Status.CONTRADICTED for result in results)
        counts = [Counter(theirs.values())[kind] for kind in ("right", "wrong", "no answer", "cannot state")]
        print(f"| {' | '.join(map(str, [file, len(claims), sum(x.ok for x in results), wrong, *counts]))} |")
        print("  sympy is wrong on:", *(name for name, kind in theirs.items() if kind == "wrong"), file=sys.stderr)
        print("  lemmata leaves:", *(result.id for result in results if not result.ok), file=sys.stderr)
        is_wrong |= bool(wrong)
    return int(is_wrong)


def judged(claim, found):
    """`false` and `undefined` both say that the claim fails."""
    if found not in ("true", "false", "undefined"):
        return found or "no answer"
    return "right" if (found == "true") == (claim.expect == "true") else "wrong"


if __name__ == "__main__":
    sys.exit(main())
