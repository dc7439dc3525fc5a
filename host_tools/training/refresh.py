"""Keep each person's stored template in step with their portraits, and say what looks wrong."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from edge.access.verdict import Thresholds
from edge.bundle import spectra_from_bytes, spectra_to_bytes
from edge.schema import Schema
from host_tools.site.people import Member, portraits_of
from host_tools.site.store import Site
from host_tools.training.kit import Kit
from host_tools.training.template import Template

Progress = Callable[[Sequence[Member]], Iterable[Member]]
_LOOKALIKES = 3


class _Notes(Schema):
    level: tuple[float, float]
    agreement: float | None
    left_out: dict[str, str]
    """The file's name, by portrait id."""


@dataclass(frozen=True)
class Advice:
    person: str
    kind: str
    """left_out, weak or lookalike."""
    text: str


def made_from(kit: Kit, member: Member) -> str:
    return hashlib.sha256(f"{kit.fingerprint} {member.photos}".encode()).hexdigest()


def refresh(site: Site, kit: Kit, members: Sequence[Member], progress: Progress) -> list[Template]:
    """Everyone's template. Only those whose portraits or models have changed are made again."""
    shape = kit.channels.shape
    stored = dict(site.db.execute("SELECT person, made_from FROM templates"))
    outdated = [member for member in members if stored.get(member.id) != made_from(kit, member)]
    studies, rows = {}, []
    for member in progress(outdated):
        study = kit.study(portraits_of(site, member.id))
        notes = _Notes(
            level=study.template.level.tolist(),
            agreement=study.agreement,
            left_out={portrait.id: portrait.source for portrait in study.left_out},
        )
        studies[member.id] = study.typical
        spectrum = spectra_to_bytes(study.template.spectrum)
        rows.append((member.id, made_from(kit, member), notes.to_json(), spectrum))
    held = {row[0]: row for row in [*site.db.execute("SELECT * FROM templates"), *rows]}
    templates = [
        Template(spectra_from_bytes(spectrum, shape)[0], np.array(_read_notes(notes).level, "f"))
        for _, _, notes, spectrum in (held[member.id] for member in members)
    ]
    gallery = kit.gallery(templates)
    alike = []
    for person, typical in studies.items():
        scores = gallery.scores(typical)
        nearest = [i for i in np.argsort(-scores)[: _LOOKALIKES + 1] if members[i].id != person]
        alike += [(person, members[i].id, float(scores[i])) for i in nearest]
    with site.db:
        site.db.executemany("DELETE FROM templates WHERE person = ?", [(p,) for p in studies])
        site.db.executemany("INSERT INTO templates VALUES (?, ?, ?, ?)", rows)
        site.db.executemany("INSERT INTO lookalikes VALUES (?, ?, ?)", alike)
    return templates


def _read_notes(stored: bytes) -> _Notes:
    return _Notes.parse(stored, "A stored template", "restore a backup")


def advise(site: Site, members: Sequence[Member], thresholds: Thresholds) -> list[Advice]:
    """What is wrong with these people's templates, as ``refresh`` last left them."""
    wanted = {member.id: member for member in members}
    advice: list[Advice] = []
    for person, stored in site.db.execute("SELECT person, notes FROM templates"):
        if member := wanted.get(person):
            advice += _on_photos(member, _read_notes(stored), thresholds.turned + thresholds.lead)
    pairs = """
        SELECT DISTINCT a.id, a.name, b.id, b.name FROM lookalikes
        JOIN people a ON a.id = min(person, other) JOIN people b ON b.id = max(person, other)
        WHERE score >= ? ORDER BY a.name, b.name"""
    for a, a_name, b, b_name in site.db.execute(pairs, (thresholds.still,)):
        if a in wanted or b in wanted:
            text = (
                f"{a_name} and {b_name} look alike, and may be rejected as ambiguous; "
                "if they are one person, remove one name."
            )
            advice.append(Advice(a_name if a in wanted else b_name, "lookalike", text))
    return advice


def _on_photos(member: Member, notes: _Notes, weak: float) -> Iterable[Advice]:
    """Single photos agree less than a template does, so ``weak`` lies below the threshold."""
    for portrait, source in notes.left_out.items():
        text = (
            f"{member.name}: {source} (photo {portrait}) seems to show someone else, and is left "
            "out; drop it with `macegate people edit --drop-photo`."
        )
        yield Advice(member.name, "left_out", text)
    if len(member.photos) - len(notes.left_out) == 1:
        text = f"{member.name} has one usable photo, which is weak; enrol four or five more."
        yield Advice(member.name, "weak", text)
    elif notes.agreement is not None and notes.agreement < weak:
        text = f"{member.name} has weak photos, which hardly match each other; enrol clearer ones."
        yield Advice(member.name, "weak", text)
