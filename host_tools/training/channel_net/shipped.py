"""The calibrations that ship in the wheel, measured on the people withheld for tuning."""

import itertools
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats
from edge.filters.channels import Channels, unit
from edge.filters.cohort import NO_COHORT, Cohort
from host_tools.training.calibration import Calibration
from host_tools.training.channel_net.corpus import TILE_POINTS, Corpus, Role, Source
from host_tools.training.channel_net.lessons import SAME_PERSON, guess_groups
from host_tools.training.spoil import Sighting, maps_of
from host_tools.training.strangers import centroids, cohort_of, measure

_CENTROIDS = (260, 185, 165, 155)
"""For each sex and source, in the order of ``GROUPS``. These even out the false match rates."""
_PIXEL_PEOPLE = 500


class Withheld:
    """The corpus that ``prepare`` wrote, with the teacher's view of who is who."""

    def __init__(self, work: Path) -> None:
        with np.load(work / "corpus.npz") as stored:
            arrays = dict(stored)
        self.embeddings: Floats = arrays.pop("embeddings")
        self.corpus = Corpus(**arrays)
        self.groups = guess_groups(self.corpus, self.embeddings)

    def sightings(self, tiles: NDArray[np.int64]) -> list[Sighting]:
        return [(self.corpus.tiles[i], TILE_POINTS) for i in tiles]

    def maps(self, channels: Channels, tiles: NDArray[np.int64]) -> Floats:
        return maps_of(self.sightings(tiles), channels)

    def people(self, role: Role, *sources: Source) -> list[NDArray[np.int64]]:
        """Each person's tiles."""
        chosen = np.flatnonzero((self.corpus.role == role) & np.isin(self.corpus.source, sources))
        person = self.corpus.person[chosen]
        return [chosen[person == who] for who in np.unique(person)]

    def apart(self, people: list[NDArray[np.int64]]) -> NDArray[np.bool_]:
        """Which pairs are two people. The sets overlap, and list some people twice."""
        means = unit(np.array([self.embeddings[tiles].mean(0) for tiles in people]))
        return np.asarray(means @ means.T < SAME_PERSON)


def _cohort(withheld: Withheld, channels: Channels) -> Cohort:
    """Centroids for each sex and group, half from UTKFace and half from whole photos.

    UTKFace alone would not do: its faces resemble each other more than any face at a door.
    """
    if channels.model is None:
        return NO_COHORT
    corpus, rng, made = withheld.corpus, np.random.default_rng(0), []
    for group, from_utk in itertools.product(range(8), (False, True)):
        fitting = (withheld.groups == group) & ((corpus.source == Source.UTKFACE) == from_utk)
        tiles = rng.permutation(np.flatnonzero(fitting & (corpus.role == Role.TRAIN)))
        count = min(_CENTROIDS[group // 2], len(tiles) // 3)
        made.append(centroids(withheld.maps(channels, tiles[: 3 * count]), count))
    return cohort_of(np.concatenate(made))


def calibrate(work: Path, channels: Channels) -> Calibration:
    """Only pairs of one group count, as at a site where members and strangers are all alike."""
    withheld = Withheld(work)
    people = withheld.people(Role.TUNE, Source.CELEBA, Source.LFW)
    if channels.model is None:
        people = people[:: len(people) // _PIXEL_PEOPLE]
    group = np.array([np.bincount(withheld.groups[tiles]).argmax() // 2 for tiles in people])
    photos = [withheld.sightings(tiles) for tiles in people]
    apart = withheld.apart(people) & (group[:, None] == group)
    return measure(channels, _cohort(withheld, channels), photos, apart)
