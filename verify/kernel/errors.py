"""How the kernel says no."""


class Rejected(Exception):
    """A step does not hold as it is stated. The message says why."""


class TooLarge(Rejected):
    """Writing a term out would take too much work."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)
