"""The one exception that users are meant to see."""


class MacegateError(Exception):
    """A fault that the user can mend. Its text is one line: the cause, then the remedy."""
