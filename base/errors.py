"""The error that all bad input becomes."""


class InputError(ValueError):
    """Bad input. The message is complete: the command line prints it and exits with status 2."""
