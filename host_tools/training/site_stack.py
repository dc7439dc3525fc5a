"""Fit a stack to a site's own people, and keep it only if it does better on others among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from edge.arrays import Floats
from edge.errors import MacegateError
from edge.filters.stack import StackRunner
from host_tools.site.people import everyone, portraits_of
from host_tools.site.store import Site
from host_tools.training.door_stack import FEWEST_PHOTOS, MOST_PEOPLE, Group, fit_stack
from host_tools.training.kit import Kit
from host_tools.training.refresh import Progress
from host_tools.training.scf.separation import Separation
from host_tools.training.spoil import Sighting

FEWEST_PEOPLE = 40


@dataclass(frozen=True)
class Contest:
    """Two stacks on the people whom neither was fitted to."""

    held: Separation
    fitted: Separation

    @property
    def kept(self) -> bool:
        return self.fitted.beats([self.held])

    def __str__(self) -> str:
        held, fitted = (f"EER {s.eer:.2f}%, VR {s.vr:.1f}%" for s in (self.held, self.fitted))
        outcome = "It is used from now on" if self.kept else "Nothing changes"
        return f"On held-out people the site's own stack has {fitted}, against {held}. {outcome}."


def refit(site: Site, kit: Kit, progress: Progress) -> Contest:
    """A third of the people are held out. Make a new ``Kit`` afterwards."""
    if kit.channels.shape[1:] == (1, 1):
        raise MacegateError("An embedding has no plane for a stack to refine; train without one.")
    members = [member for member in everyone(site) if len(member.photos) >= FEWEST_PHOTOS]
    if len(members) < FEWEST_PEOPLE:
        raise MacegateError(
            f"A site's own stack needs {FEWEST_PEOPLE} people with {FEWEST_PHOTOS} photos each, "
            f"and there are {len(members)}; enrol more, or train with the stack as it is."
        )
    people = [
        [(portrait.picture, portrait.points) for portrait in portraits_of(site, member.id)[:6]]
        for member in progress(members[:MOST_PEOPLE])
    ]
    third, calibration = len(people) // 3, kit.calibration
    stack = fit_stack(people[third:], kit.channels, calibration.cohort)
    contest, before, after = _compare(people[:third], kit, stack)
    if contest.kept:
        tail = np.array([calibration.tail[0], _carried_over(calibration.tail[1], before, after)])
        site.put_files({"fitted": replace(calibration, tail=tail, stack=stack).to_bytes()})
    return contest


def _compare(
    people: Sequence[Sequence[Sighting]], kit: Kit, stack: bytes
) -> tuple[Contest, Floats, Floats]:
    group = Group.of(people, kit.channels, kit.calibration.cohort)
    genuine = np.equal.outer(group.owner, np.arange(len(people))).ravel()
    before, after = (
        np.concatenate([gallery.scores(probe) for probe in group.probes])
        for model in (kit.calibration.stack, stack)
        for gallery in [replace(group.gallery, stack=StackRunner(model) if model else None)]
    )
    return Contest(Separation.of(before, genuine), Separation.of(after, genuine)), before, after


def _carried_over(scores: Floats, before: Floats, after: Floats) -> Floats:
    """Raise each of the tail's ``scores`` until it passes no more pairs than it did before.

    A site has too few strangers to measure rare scores anew, so none is ever lowered.
    """
    before, after = np.sort(before), np.sort(after)
    rise = np.maximum.accumulate(np.interp(scores, before, after - before).clip(min=0))
    return np.asarray(scores + rise, np.float32)
