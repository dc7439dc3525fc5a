"""People's display names, which are text and nothing else."""

import unicodedata

from edge.errors import MacegateError

MAX_NAME = 100


def clean_name(name: str) -> str:
    """One Unicode form and single spaces, so that a name is the same however it was typed."""
    cleaned = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(cleaned) <= MAX_NAME:
        raise MacegateError(f"A name has 1 to {MAX_NAME} characters; give another.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in cleaned):
        raise MacegateError(f"The name {cleaned!a} holds a character that is not text; retype it.")
    return cleaned


def name_key(name: str) -> str:
    """Names with the same key are one person's."""
    return clean_name(name).casefold()
