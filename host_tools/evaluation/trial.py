"""Score a folder of ``enroll/`` and ``probe/`` photos through the product's own path."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from edge.access.person import Person
from edge.access.reasons import Reason
from edge.access.verdict import Thresholds
from edge.arrays import Floats
from edge.errors import MacegateError
from edge.filters.cohort import discount
from edge.judge import Judge
from host_tools.site.enrolment import gather
from host_tools.site.names import name_key
from host_tools.site.photos import is_video, people_folders, read_photo
from host_tools.site.settings import DEFAULT_RISK
from host_tools.training.kit import Kit
from host_tools.training.risk import thresholds

T = TypeVar("T")
_JUDGED = (Reason.MATCH, Reason.NO_MATCH, Reason.AMBIGUOUS)


class Progress(Protocol):
    def __call__(self, items: Sequence[T], description: str, /) -> Iterable[T]: ...


@dataclass(frozen=True, eq=False)
class Trial:
    members: list[str]
    """Everyone with a folder under ``enroll/``, even if none of their photos was usable."""
    shown: NDArray[np.str_]
    """Whom each probe shows."""
    plain: Floats
    """(probes, members), before any discount. A face not found, or not fit to judge, has -inf."""
    usual: float | None
    refused: list[str]
    thresholds: Callable[[NDArray[np.int64], float], Thresholds]
    """What ``train`` would set for the members at these places, at this risk."""

    def among(self, places: NDArray[np.int64]) -> Floats:
        """The scores of a door that holds only the members at these places."""
        plain = self.plain[:, places]
        judged, enrolled = np.isfinite(plain).any(1), np.isfinite(plain).any(0)
        known = np.ix_(judged, enrolled)
        plain[known] = discount(plain[known], self.usual)
        return plain

    @cached_property
    def scores(self) -> Floats:
        return self.among(np.arange(len(self.members)))

    @property
    def genuine(self) -> NDArray[np.bool_]:
        return np.asarray(self.shown[:, None] == np.array(self.members))


def enrol_folder(
    files_by_name: dict[str, list[Path]], kit: Kit, progress: Progress
) -> tuple[Judge, list[str]]:
    """A judge of these people that is stored nowhere, and a line for each refused file."""
    templates, refused = {}, []
    for name, files in progress(list(files_by_name.items()), "Enrolling"):
        portraits, refusals = gather(files, kit.finder)
        refused += refusals
        if portraits:
            templates[name] = kit.study(portraits).template
    people = [Person(id=name, name=name) for name in templates]
    return Judge(kit.bundle(1, people, list(templates.values()), DEFAULT_RISK)), refused


def run_trial(folder: Path, kit: Kit, progress: Progress) -> Trial:
    if not ((folder / "enroll").is_dir() and (folder / "probe").is_dir()):
        raise MacegateError(
            f"{folder} lacks enroll/ or probe/; put a folder for each person in both."
        )
    to_enrol = people_folders(folder / "enroll")
    judge, refused = enrol_folder(to_enrol, kit, progress)
    usual, judge.gallery = judge.gallery.usual, replace(judge.gallery, usual=None)
    spelling = {name_key(name): name for name in to_enrol}
    probes = [
        (spelling.get(name_key(name), name), path)
        for name, files in people_folders(folder / "probe").items()
        for path in files
        if not is_video(path)
    ]
    scores = np.full((len(probes), len(to_enrol)), -np.inf, np.float32)
    enrolled = np.isin(list(to_enrol), [person.name for person in judge.people])
    for row, (_, path) in enumerate(progress(probes, "Probing")):
        try:
            if (verdict := judge.still(read_photo(path))).reason in _JUDGED:
                scores[row, enrolled] = verdict.scores
        except MacegateError as error:
            refused.append(str(error))

    def thresholds_of(places: NDArray[np.int64], risk: float) -> Thresholds:
        in_gallery = np.cumsum(enrolled)[places[enrolled[places]]] - 1
        return thresholds(judge.gallery.only(in_gallery.tolist()), kit.calibration, risk)

    shown = np.array([name for name, _ in probes], str)
    trial = Trial(list(to_enrol), shown, scores, usual, refused, thresholds_of)
    if trial.genuine.all() or not trial.genuine.any():
        raise MacegateError(
            f"{folder} needs probes of an enrolled person, and of someone else; "
            "give a person's folders the same name under enroll/ and probe/."
        )
    return trial
