"""What comes of offering a claim's own goals to some methods alone."""

from checking import trusts_of


def outcome(methods, show, *assume, **variables):
    """`checked` if the kernel has every step, `unchecked` if not, and `not proved` if the methods give up."""
    trusts = trusts_of(show, *assume, only=methods, **variables)
    if trusts is None:
        return "not proved"
    return "unchecked" if any(item.startswith("method:") for item in trusts) else "checked"
