"""People's display names, which are text and nothing else."""

import re
import unicodedata

from edge.access.person import folded
from edge.errors import MacegateError

MAX_NAME = 100
_UNSEEN = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
"""Soft hyphens, spaces of no width and marks of direction, which come along with pasted text."""


def clean_name(name: str) -> str:
    """One Unicode form and single spaces, so that a name is the same however it was typed."""
    cleaned = " ".join(unicodedata.normalize("NFC", _UNSEEN.sub("", name)).split())
    if not 0 < len(cleaned) <= MAX_NAME:
        raise MacegateError(f"A name has 1 to {MAX_NAME} characters; give another.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in cleaned):
        raise MacegateError(f"The name {cleaned!a} holds a character that is not text; retype it.")
    return cleaned


def name_key(name: str) -> str:
    """Names with the same key are one person's, whichever apostrophe or dash was typed."""
    return folded(clean_name(name))
