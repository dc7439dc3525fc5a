"""A trial scored again in other ways, to show what the filter and the stack each add."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge.arrays import Floats
from edge.faces.register import FACE_POINTS, FACE_SIZE, register, to_grey
from edge.filters.channels import unit
from edge.filters.correlation import correlate, psr, spectra_of
from edge.filters.stack import StackRunner
from host_tools.evaluation.trial import Trial
from host_tools.site.enrolment import gather
from host_tools.site.photos import people_folders, read_photo
from host_tools.site.portraits import Portrait
from host_tools.training.kit import Kit
from host_tools.training.mace import design
from host_tools.training.scf.export import export
from host_tools.training.scf.stack import Stack
from host_tools.training.spoil import Sighting, Spoil, maps_of, spoil

_Scorer = Callable[[Sighting], dict[str, Floats]]
_People = Sequence[Sequence[Portrait]]


def _grey(sighting: Sighting) -> Floats:
    return to_grey(register(*sighting, FACE_POINTS, FACE_SIZE)).astype(np.float32)[None]


def _plain_mace(people: _People) -> _Scorer:
    """The paper's method: the whole grey face, no noise term, and the PSR."""
    filters = np.array(
        [design(np.array([_grey((p.picture, p.points)) for p in x])) for x in people]
    )
    size = (FACE_SIZE, FACE_SIZE)
    return lambda seen: {"plain MACE": psr(correlate(filters, spectra_of(_grey(seen)), size))}


def _cosine(people: _People, kit: Kit) -> _Scorer:
    """The network alone: the cosine to the mean of a person's maps."""
    maps = (maps_of([(p.picture, p.points) for p in photos], kit.channels) for photos in people)
    means = unit(np.array([own.mean(0).ravel() for own in maps]))
    return lambda seen: {"cosine": means @ kit.channels.maps(*seen).ravel()}


def _spoiled(people: _People, kit: Kit) -> _Scorer:
    """The face is found first and spoiled afterwards, so the finder has no part in these."""
    gallery = kit.gallery([kit.study(photos).template for photos in people])
    if gallery.stack is None:
        return lambda _: {}
    summed = StackRunner(export(Stack(gallery.stack.shape)))
    galleries = {"stack": gallery, "no stack": replace(gallery, stack=summed)}
    rng = np.random.default_rng(0)
    return lambda seen: {
        f"{how}, {name}": each.scores(maps)
        for how in Spoil
        for maps in [kit.channels.maps(*spoil(seen, how, rng))]
        for name, each in galleries.items()
    }


def rescore(trial: Trial, folder: Path, kit: Kit) -> dict[str, Trial]:
    """``trial`` was run on ``folder``. A probe that it could not judge stays an error."""
    people = [gather(files, kit.finder)[0] for files in people_folders(folder / "enroll").values()]
    alone = _cosine(people, kit) if kit.network else _plain_mace(people)
    scorers = alone, _spoiled(people, kit)
    probes = [path for files in people_folders(folder / "probe").values() for path in files]
    tables: dict[str, Floats] = {}
    for row in np.flatnonzero(np.isfinite(trial.scores).any(1)):
        face = kit.finder.search(picture := read_photo(probes[row]))[0]
        for scorer in scorers:
            for name, scores in scorer((picture, face.points)).items():
                if name not in tables:
                    tables[name] = trial.scores.copy()
                tables[name][row] = scores
    return {name: replace(trial, plain=scores, usual=None) for name, scores in tables.items()}
