"""Five enrolment pictures and one probe frame, on the four door sets."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from edge.access.person import Person
from edge.access.verdict import Verdict
from edge.watcher import VisitSettings
from host_tools.evaluation.trial import Trial, enrol_folder
from host_tools.evaluation.verify import visits_in
from host_tools.orl import orl_folder
from host_tools.site.photos import people_folders
from host_tools.training.kit import Kit

T = TypeVar("T")
TUNED_ON = [f"{number:04}" for number in range(10, 16)]
"""The NUAA people whose clips helped to set the camera margin and the liveness gates."""


def quietly(items: Sequence[T], _description: str) -> Iterable[T]:
    return items


def lay_out_orl(folder: Path) -> Path:
    """Pictures 1 to 5 under ``enroll``, and 6 to 10 under ``probe``."""
    for picture in orl_folder().glob("s*/*.pgm"):
        person = folder / ("enroll" if int(picture.stem) <= 5 else "probe") / picture.parent.name
        person.mkdir(parents=True, exist_ok=True)
        (person / picture.name).symlink_to(picture)
    return folder


def without_tuned(trial: Trial) -> Trial:
    kept = ~np.isin(trial.shown, TUNED_ON)
    return replace(trial, shown=trial.shown[kept], plain=trial.plain[kept])


def live_visits(data: Path, kit: Kit) -> dict[str, list[tuple[Person | None, Verdict]]]:
    """Each NUAA clip's visits, with liveness off. Members' enrolment day is left out."""
    judge = enrol_folder(people_folders(data / "door/nuaa/enroll"), kit, quietly)[0]
    members = {person.name for person in judge.people}
    settings = VisitSettings(liveness=False, backoff_seconds=0)
    return {
        f"{clip.parent.name}/{clip.stem}": [
            (judge.accepted(verdict), verdict) for verdict in visits_in(clip, judge, settings)
        ]
        for clip in sorted(data.glob("clips/live/*/*.mp4"))
        if not (clip.parent.name in members and clip.stem == "day1")
    }
