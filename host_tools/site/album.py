"""A person's stored photos, and how good each one is."""

import json
from dataclasses import dataclass

from host_tools.site.people import Member
from host_tools.site.store import Site

_GOOD_SPAN = 64
"""Pixels. The registered face is this wide, so a narrower one has been enlarged."""
_GOOD_SHARPNESS = 0.17
"""A quarter above the least that is enrolled at all."""


@dataclass(frozen=True)
class Photo:
    id: str
    source: str
    """The file's name."""
    quality: str
    """good, fair, or bad for one that training leaves out."""
    remark: str
    """Why it is not good."""
    span: int
    """The face's width in pixels."""
    sharpness: float


def _verdict(span: int, sharpness: float, left_out: bool) -> tuple[str, str]:
    if left_out:
        return "bad", "seems to show someone else, and is left out"
    if span < _GOOD_SPAN:
        return "fair", "the face is small"
    return ("fair", "a little blurred") if sharpness < _GOOD_SHARPNESS else ("good", "")


def album(site: Site, member: Member) -> list[Photo]:
    """In the order of enrolment."""
    notes = site.db.execute("SELECT notes FROM templates WHERE person = ?", (member.id,)).fetchone()
    left_out = json.loads(notes[0])["left_out"] if notes else {}
    query = "SELECT id, source, span, sharpness FROM portraits WHERE person = ? ORDER BY rowid"
    return [
        Photo(id_, source, *_verdict(span, sharpness, id_ in left_out), span, sharpness)
        for id_, source, span, sharpness in site.db.execute(query, (member.id,))
    ]


def jpeg_of(site: Site, person_id: str, photo_id: str) -> bytes | None:
    query = "SELECT jpeg FROM portraits WHERE person = ? AND id = ?"
    row = site.db.execute(query, (person_id, photo_id)).fetchone()
    return None if row is None else bytes(row[0])
