"""The built-in networks and calibrations. Each has a card beside it."""

from importlib import resources


def builtin(name: str) -> bytes:
    return (resources.files(__name__) / name).read_bytes()
