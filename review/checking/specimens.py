"""A claim with one made-up formula for each unknown function and sequence, so that a quick look can evaluate it."""

import re
from dataclasses import replace

from ...spec.language.text.claim import Claim
from ...spec.language.text.errors import SpecError

_PROPERTY = re.compile(r"\b(convex|concave|smooth|strongly_convex|lipschitz)\(")
_TYPE = re.compile(r"(int|real)(?:\[([^\]]*)\])?")
_PRIMES = (2, 3, 5, 7, 11, 13, 17)


def specimen_of(claim: Claim) -> Claim:
    """The claim itself if it has no such unknowns, or says of them what a made-up formula would not meet."""
    unknown = {name: kind for name, kind in claim.vars.items() if "->" in kind or "[inf" in kind}
    if not unknown or any(map(_PROPERTY.search, claim.assume)) or "random" in "".join(unknown.values()):
        return claim
    sequences = [name for name, kind in unknown.items() if "->" not in kind]

    def applied(text: str) -> str:
        for name in sequences:
            text = _with_round_brackets(text, name)
        return text

    let = dict(_formula(name, kind, seed) for seed, (name, kind) in enumerate(unknown.items()))
    try:
        return replace(
            claim,
            vars={name: kind for name, kind in claim.vars.items() if name not in unknown},
            let=let | {head: applied(body) for head, body in claim.let.items()},
            assume=[applied(text) for text in claim.assume if not text.startswith("differentiable(")],
            show=applied(claim.show),
        )
    except SpecError:
        return claim


def _formula(name: str, kind: str, seed: int) -> tuple[str, str]:
    """Positive, and different at different arguments and entries."""
    *parameters, (result, shape) = _TYPE.findall(kind if "->" in kind else "real -> " + re.sub("inf,?", "", kind))
    heads = [f"_x{k}: real[{lengths}]" if lengths else f"_x{k}" for k, (_, lengths) in enumerate(parameters)]
    axes = shape.split(",") if shape else []
    inputs = [_as_number(f"_x{k}", lengths) for k, (_, lengths) in enumerate(parameters)]
    inputs += [f"_k{k}" for k in range(len(axes))]
    mixed = " + ".join(f"{_PRIMES[(seed + k) % len(_PRIMES)]}*{text}" for k, text in enumerate(inputs))
    body = f"1 + floor({mixed})**2 % 3" if result == "int" else f"({seed + 1} + ({mixed} - {seed + 4})**2)/37"
    for k, length in reversed(list(enumerate(axes))):
        body = f"[{body} for _k{k} in range({length})]"
    return f"{name}({', '.join(heads)})", body


def _as_number(name: str, lengths: str) -> str:
    return f"({name}[0{', 0' * lengths.count(',')}] + norm({name})**2)" if lengths else name


def _with_round_brackets(text: str, name: str) -> str:
    while found := re.search(rf"(?<![\w.]){re.escape(name)}\[", text):
        end, depth = found.end(), 1
        while depth:
            depth, end = depth + (text[end] == "[") - (text[end] == "]"), end + 1
        text = f"{text[: found.end() - 1]}({text[found.end() : end - 1]}){text[end:]}"
    return text
