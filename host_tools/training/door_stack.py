"""Train the stack that a door runs, on clean templates against clean and spoiled faces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats
from edge.filters.channels import Channels
from edge.filters.cohort import Cohort
from edge.filters.correlation import spectra_of
from edge.filters.gallery import Gallery, planes_for_stack
from host_tools.training.scf.export import export
from host_tools.training.scf.stack import Stack
from host_tools.training.scf.train import Batch, Recipe, train
from host_tools.training.spoil import Sighting, Spoil, maps_of, spoil
from host_tools.training.template import gallery_of, make_template

FEWEST_PHOTOS = 3
_GROUPS = 3
MOST_PEOPLE = 900
_NEAREST_IMPOSTORS = 4
_BATCH = 64


@dataclass(frozen=True, eq=False)
class Group:
    """Some people's templates, and their last photos in every spoiled form."""

    gallery: Gallery
    probes: Floats
    owner: list[int]

    @classmethod
    def of(
        cls, people: Sequence[Sequence[Sighting]], channels: Channels, cohort: Cohort
    ) -> "Group":
        rng, templates, probes = np.random.default_rng(0), [], []
        for *enrolled, last in people:
            templates.append(make_template(maps_of(enrolled[:5], channels), cohort))
            probes += [channels.maps(*spoil(last, how, rng)) for how in Spoil]
        owner = np.repeat(np.arange(len(people)), len(Spoil)).tolist()
        return cls(gallery_of(templates, cohort, channels.shape), np.array(probes), owner)

    def pairs(self) -> list[list[int]]:
        """For each probe, its own template and then the impostors that a shortlist would hold."""
        ranked = (np.argsort(-self.gallery.scores(probe)) for probe in self.probes)
        return [
            [own, *order[order != own][:_NEAREST_IMPOSTORS]]
            for own, order in zip(self.owner, ranked, strict=True)
        ]


def fit_stack(people: Sequence[Sequence[Sighting]], channels: Channels, cohort: Cohort) -> bytes:
    """As ONNX, with at least one layer. No bytes for an embedding, or from too few photos."""
    size = channels.shape[1:]
    usable = [photos for photos in people if len(photos) >= FEWEST_PHOTOS][:MOST_PEOPLE]
    if size == (1, 1) or len(usable) < _GROUPS * (_NEAREST_IMPOSTORS + 1):
        return b""
    groups = [Group.of(usable[first::_GROUPS], channels, cohort) for first in range(_GROUPS)]
    pairs = [np.array(group.pairs()) for group in groups]

    def batches() -> Iterator[Batch]:
        for number, (group, places) in enumerate(zip(groups, pairs, strict=True)):
            for at in range(0, len(places), _BATCH):
                probes = spectra_of(group.probes[at : at + _BATCH, None])
                templates = group.gallery.templates[places[at : at + _BATCH]]
                planes = np.concatenate(planes_for_stack(templates, probes, size))
                yield Batch(planes, np.arange(len(planes)) % places.shape[1] == 0, number)

    training = train(batches, Recipe(layers=2))
    stack = training.deepest.cut(max(training.depth, 1))
    return export(stack, _units(stack, list(batches())))


def _units(stack: Stack, batches: Sequence[Batch]) -> tuple[float, float]:
    """The scale and offset that bring its scores nearest to the values at zero shift.

    The cohort's levels are in those units, and so are the scores of people not shortlisted.
    """
    refined = np.concatenate([stack.scores(batch.planes) for batch in batches])
    plain = np.concatenate([batch.planes[..., 0, 0].mean(1) for batch in batches])
    scale = float(plain.std() / refined.std())
    return scale, float(plain.mean() - scale * refined.mean())
