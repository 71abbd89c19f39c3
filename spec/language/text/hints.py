"""What to say to the common ways of typing mathematics that the claim language does not share."""

from collections.abc import Collection

from .errors import suggest

_SIGNS = {
    "<=> <-> ⇔ ↔ ⟺": "write `iff(a, b)`",
    "==> => -> ⇒ → ⟹": "write `implies(a, b)`; at least is `>=`",
    "=<": "write `<=`",
    "<>": "write `!=`",
    "& ∧": "write `and`",
    "∨": "write `or`",
    "|": "write `abs(x)` or `or`",
    "‖": "write `norm(x)`",
    "⌊ ⌋ ⌈ ⌉": "write `floor(x)` or `ceil(x)`",
    "!": "write `not a`, `a != b` or `factorial(n)`",
    "¬": "write `not`",
    '"': 'the only text in a claim is the side of a limit: "+" or "-"',
    "∫": "write `integral(f(x), x, a, b)`",
    "∀ ∃": "variables are universal as they stand; inside a claim write `all(... for x in real)` or `any(...)`",
    "∑ ∏": "write `sum(x[i] for i in range(n))` or `prod(...)`",
    "∞": "write `inf`, as in `range(1, inf)`",
    "∇": "write `grad(f, x)`",
    "#": "a comment belongs outside the quotes",
    "'": "write `A.T` for a transpose and `diff(f, x)` for a derivative",
    "{ }": "use round brackets",
    "\\ $": "LaTeX is not read; write `sqrt(x)`, `a/b` and so on",
    "⁰ ¹ ² ³ ⁴ ⁵ ⁶ ⁷ ⁸ ⁹ ⁻": "write a power as `x**2`",
    "₀ ₁ ₂ ₃ ₄ ₅ ₆ ₇ ₈ ₉": "write an entry as `x[0]`, or a name as `x1`",
    "√": "write `sqrt(x)`",
    "– —": "write a minus as `-`",
}
_NAMES = {
    "e": "declare it in `vars`, or write `exp(1)`",
    "dot inner": "write `x @ y`",
    "tr Tr": "write `trace(A)`",
    "T transpose": "declare it in `vars`; a transpose is `A.T`",
    "I identity": "declare it in `vars`; the identity matrix is `eye(n)`",
    "cot": "write `cos(x)/sin(x)`",
    "sec": "write `1/cos(x)`",
    "csc": "write `1/sin(x)`",
    "sgn": "write `sign(x)`",
    "round": "write `floor(x + 1/2)`",
    "choose comb": "write `binomial(n, k)`",
    "log1p": "write `log(1 + x)`",
    "expm1": "write `exp(x) - 1`",
    "pow": "write `a**b`",
    "arcsin arccos arctan": "write `asin`, `acos` or `atan`",
    "P Prob prob": "declare it in `vars`; a probability is `Pr(X > 0)`",
    "Expectation expectation": "write `E(X)`",
    "var variance Variance": "write `Var(X)`",
    "cov covariance": "write `Cov(X, Y)`",
    "integrate Integral": "write `integral(f(x), x, a, b)`",
    "lim": "write `limit(f(x), x, a)`",
    "infinity oo": "write `inf`, as in `range(1, inf)`",
}
_WORDS = {
    "implies": "write `implies(a, b)`",
    "iff": "write `iff(a, b)`",
    "mod": "write `a % b`",
    "AND OR NOT And Or Not": "write it in small letters",
    "then": "write `implies(a, b)`, or `a if c else b`",
    "to": "write `for i in range(1, n + 1)`",
}


def _look_up(table: dict[str, str], text: str) -> str | None:
    return next((hint for spellings, hint in table.items() if text in spellings.split()), None)


def for_a_sign(sign: str) -> str:
    return _look_up(_SIGNS, sign) or "remove it"


def for_a_name(name: str, built_in: Collection[str], declared: Collection[str]) -> str:
    if hint := _look_up(_NAMES, name):
        return hint
    if len(name) > 1 and all(letter in declared for letter in name):
        return f"a product is written `{'*'.join(name)}`"
    # A short name is near every other, and following such a hint would give another claim that loads.
    known = [*sorted(built_in), *declared] if len(name) > 2 else [x for x in declared if x.lower() == name.lower()]
    return suggest(name, known, "declare it in `vars` or define it in `let`")


def for_a_missing_operator(before: str, after: str, functions: Collection[str]) -> str:
    if before in ("forall", "exists"):
        return for_a_sign("∀")
    hint = _look_up(_WORDS, after) or _look_up(_WORDS, before)
    return hint or (
        f"write `{before}(...)`" if before in functions else "an operator is missing; a product is written `2*x`"
    )
