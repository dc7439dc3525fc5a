"""The calibrations that ship in the wheel, measured on the people withheld for tuning."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats
from edge.filters.channels import Channels, unit
from host_tools.training.calibration import Calibration
from host_tools.training.channel_net.corpus import TILE_POINTS, Corpus, Role, Source
from host_tools.training.channel_net.lessons import SAME_PERSON, guess_groups
from host_tools.training.strangers import centroids, measure

_COHORT_FACES = 500
"""For each sex in each of the four largest groups."""
_CENTROIDS = 110
_PIXEL_PEOPLE = 500


class Withheld:
    """The corpus that ``prepare`` wrote, with the teacher's view of who is who."""

    def __init__(self, work: Path) -> None:
        with np.load(work / "corpus.npz") as stored:
            arrays = dict(stored)
        self.embeddings: Floats = arrays.pop("embeddings")
        self.corpus = Corpus(**arrays)
        self.groups = guess_groups(self.corpus, self.embeddings)

    def maps(self, channels: Channels, tiles: NDArray[np.int64]) -> Floats:
        return np.array([channels.maps(self.corpus.tiles[i], TILE_POINTS) for i in tiles])

    def people(self, role: Role, *sources: Source) -> list[NDArray[np.int64]]:
        """Each person's tiles."""
        chosen = np.flatnonzero((self.corpus.role == role) & np.isin(self.corpus.source, sources))
        person = self.corpus.person[chosen]
        return [chosen[person == who] for who in np.unique(person)]

    def apart(self, people: list[NDArray[np.int64]]) -> NDArray[np.bool_]:
        """Which pairs are two people. The sets overlap, and list some people twice."""
        means = unit(np.array([self.embeddings[tiles].mean(0) for tiles in people]))
        return np.asarray(means @ means.T < SAME_PERSON)


def _cohort(withheld: Withheld, channels: Channels) -> Floats:
    """Centroids of UTKFace's faces, the same number for each sex and group."""
    if channels.model is None:
        return np.zeros((0, np.prod(channels.shape)), np.float32)
    corpus, made = withheld.corpus, []
    for group in range(8):
        tiles = np.flatnonzero((corpus.group == group) & (corpus.role == Role.TRAIN))
        made.append(centroids(withheld.maps(channels, tiles[:_COHORT_FACES]), _CENTROIDS))
    return np.concatenate(made)


def calibrate(work: Path, channels: Channels) -> Calibration:
    """Only pairs of one group count, as at a site where members and strangers are all alike."""
    withheld = Withheld(work)
    people = withheld.people(Role.TUNE, *Source)
    if channels.model is None:
        people = people[:: len(people) // _PIXEL_PEOPLE]
    group = np.array([np.bincount(withheld.groups[tiles]).argmax() // 2 for tiles in people])
    maps = [withheld.maps(channels, tiles[:5]) for tiles in people]
    apart = withheld.apart(people) & (group[:, None] == group)
    return measure(channels, _cohort(withheld, channels), maps, apart)
