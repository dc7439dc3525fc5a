"""The bundle: all that a door needs to judge faces, as a signed manifest and its pieces.

A piece is named by its hash, so the manifest's signature covers every byte, and a door can tell
which pieces of a new bundle it already holds.
"""

import base64
import hashlib
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from edge import crypto
from edge.access.person import Person
from edge.access.verdict import Thresholds
from edge.arrays import Floats, Spectra
from edge.errors import MacegateError
from edge.filters.channels import Sidecar
from edge.filters.cohort import NO_COHORT, Cohort
from edge.filters.gallery import Gallery
from edge.filters.stack import StackRunner
from edge.schema import Schema

PIECE_BYTES = 65_000
"""With its seal, a piece or a manifest stays under 64 KiB, which every broker carries."""
_RECORDS_BYTES = 40_000
_REMEDY = "run `macegate train` and `macegate push`"

Pieces = Mapping[str, bytes]
_PieceIds = tuple[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{22}$")], ...]
_Extent = Annotated[int, Field(ge=1, le=65_536)]


class _Member(Person):
    level: tuple[float, Annotated[float, Field(gt=0)]]


class Manifest(Schema):
    """Each part is its pieces, joined."""

    format: Literal[1]
    version: int = Field(ge=1)
    thresholds: Thresholds
    usual_score: float | None = None
    sidecar: Sidecar
    shape: tuple[_Extent, _Extent, _Extent]
    finder: _PieceIds
    network: _PieceIds
    stack: _PieceIds
    cohort_axes: _PieceIds
    cohort: _PieceIds
    people: _PieceIds
    templates: _PieceIds

    @property
    def piece_ids(self) -> set[str]:
        return {
            *self.finder,
            *self.network,
            *self.stack,
            *self.cohort_axes,
            *self.cohort,
            *self.people,
            *self.templates,
        }

    @classmethod
    def verify(cls, signed: bytes, site_key: str) -> "Manifest":
        try:
            content = crypto.verified(signed, site_key, "The bundle")
        except MacegateError as error:
            raise MacegateError(f"{str(error)[:-1]}; {_REMEDY}.") from None
        return cls.parse(content, "The bundle", "run the same release on the host and the door")


@dataclass(frozen=True, eq=False)
class Bundle:
    version: int
    finder: bytes
    network: bytes | None
    """None for pixels."""
    sidecar: Sidecar
    shape: tuple[int, int, int]
    """Of the maps."""
    thresholds: Thresholds
    people: tuple[Person, ...]
    gallery: Gallery


def piece_id(piece: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(piece).digest()[:16]).decode().rstrip("=")


def spectra_to_bytes(spectra: Spectra) -> bytes:
    return np.ascontiguousarray(spectra).view(np.float32).astype("<f2").tobytes()


def _floats(data: bytes) -> Floats:
    return np.frombuffer(data, "<f2").astype(np.float32)


def spectra_from_bytes(data: bytes, shape: tuple[int, int, int]) -> Spectra:
    """(n, channels, height, width // 2 + 1), for maps of ``shape``."""
    values = _floats(data).view(np.complex64)
    return values.reshape(-1, shape[0], shape[1], shape[2] // 2 + 1)


def _grouped(records: Sequence[bytes], people: Sequence[Person]) -> Iterator[bytes]:
    """Join records, cutting where people's ids say: one person more or less moves few cuts."""
    group = bytearray()
    for record, person in zip(records, people, strict=True):
        if len(group) + len(record) > _RECORDS_BYTES:
            yield bytes(group)
            group.clear()
        group += record
        if zlib.crc32(person.id.encode()) % _RECORDS_BYTES < len(record):
            yield bytes(group)
            group.clear()
    yield bytes(group)


def pack(bundle: Bundle, site_private_key: str) -> tuple[bytes, dict[str, bytes]]:
    """The signed manifest, and the pieces by their ids."""
    pieces: dict[str, bytes] = {}

    def cut(*parts: bytes) -> tuple[str, ...]:
        made = [p[at : at + PIECE_BYTES] for p in parts for at in range(0, len(p), PIECE_BYTES)]
        ids = tuple(map(piece_id, made))
        pieces.update(zip(ids, made, strict=True))
        return ids

    people, gallery = bundle.people, bundle.gallery
    lines = [
        _Member(**{**dict(person), "level": level}).model_dump_json(exclude_defaults=True).encode()
        + b"\n"
        for person, level in zip(people, gallery.levels.tolist(), strict=True)
    ]
    manifest = Manifest(
        format=1,
        version=bundle.version,
        thresholds=bundle.thresholds,
        usual_score=gallery.usual,
        sidecar=bundle.sidecar,
        shape=bundle.shape,
        finder=cut(bundle.finder),
        network=cut(bundle.network or b""),
        stack=cut(gallery.stack.model if gallery.stack else b""),
        cohort_axes=cut(gallery.cohort.axes.astype("<f2").tobytes()),
        cohort=cut(gallery.cohort.centroids.astype("<f2").tobytes()),
        people=cut(*_grouped(lines, people)),
        templates=cut(*_grouped([spectra_to_bytes(t) for t in gallery.templates], people)),
    )
    signed = crypto.sign(manifest.to_json(), site_private_key)
    if len(signed) > PIECE_BYTES:
        raise MacegateError(
            f"The bundle needs {len(pieces)} pieces, and about 2,500 fit; "
            "choose smaller channels, or split the site."
        )
    return signed, pieces


def unpack(manifest: Manifest, pieces: Pieces) -> Bundle:
    """The bundle of a verified manifest. Every piece is checked against its name."""
    damaged = MacegateError(f"Bundle {manifest.version} is damaged; {_REMEDY}.")

    def join(ids: Sequence[str]) -> bytes:
        found = [pieces.get(wanted, b"") for wanted in ids]
        if tuple(map(piece_id, found)) != tuple(ids):
            raise damaged
        return b"".join(found)

    members = [_Member.parse(x, "The bundle", _REMEDY) for x in join(manifest.people).splitlines()]
    try:
        templates = spectra_from_bytes(join(manifest.templates), manifest.shape)
        cohort = NO_COHORT
        if manifest.cohort:
            axes = _floats(join(manifest.cohort_axes)).reshape(-1, np.prod(manifest.shape))
            cohort = Cohort(axes, _floats(join(manifest.cohort)).reshape(-1, len(axes)))
    except ValueError:
        raise damaged from None
    if len(templates) != len(members) or not np.isfinite(templates).all():
        raise damaged
    levels = np.array([member.level for member in members], np.float32).reshape(-1, 2)
    stack = StackRunner(join(manifest.stack)) if manifest.stack else None
    return Bundle(
        version=manifest.version,
        finder=join(manifest.finder),
        network=join(manifest.network) or None,
        sidecar=manifest.sidecar,
        shape=manifest.shape,
        thresholds=manifest.thresholds,
        people=tuple(members),
        gallery=Gallery(templates, levels, cohort, stack, manifest.usual_score),
    )
