"""The evidence of one visit, all of it from one unbroken track."""

import math
from dataclasses import replace

import numpy as np

from edge.access.reasons import Reason
from edge.access.verdict import LivenessResult, Thresholds, Verdict, match
from edge.arrays import Floats

VISIT_SECONDS = 5.0
ABSENT_SECONDS = 1.0
TRIES = math.e
"""What a visit of any length is worth to a stranger, counted in single pictures.

A visit is judged on the running mean of its frames' scores. By Doob's maximal inequality, if the
frames are exchangeable and a score's tail is exponential, the mean reaches a threshold at some
point at most e times as often as one frame does.
"""


class Visit:
    def __init__(self, started: float, *, needs_turn: bool) -> None:
        self.started = self.last_seen = started
        self.matched: int | None = None
        """Who was recognised. With liveness on, they are accepted only after they turn."""
        self.turned = False
        self._needs_turn = needs_turn
        self._so_far = Verdict(Reason.NO_FACE)
        self._frames = 0
        self._total: Floats | float = 0.0
        self._lowest: Floats | float = math.inf

    def skip(self, reason: Reason) -> None:
        """A frame that was not judged. Its reason stands only if none ever is."""
        if not self._frames:
            self._so_far = Verdict(reason)

    def add(self, scores: Floats, thresholds: Thresholds) -> bool:
        """Take in one frame. False if the turn so far may be someone else's, and must restart."""
        self._frames += 1
        # A frame that would be accepted as one person is nobody else's, however alike they are.
        best = scores.max(initial=-math.inf)
        own = np.where((scores < best) & (best >= thresholds.visit), -math.inf, scores)
        self._lowest = lowest = np.minimum(self._lowest, own)
        if self.matched is None:
            self._total = self._total + scores
            mean = np.asarray(self._total / self._frames, np.float32)
            self._so_far = match(mean, thresholds.visit, thresholds.lead)
            self.matched = self._so_far.person
        if self.matched is None or lowest[self.matched] >= thresholds.turned:
            return True
        self.turned, self._lowest = False, math.inf
        return False

    @property
    def accepted(self) -> bool:
        return self.matched is not None and (self.turned or not self._needs_turn)

    def is_over(self, now: float) -> bool:
        return now - self.started >= VISIT_SECONDS or now - self.last_seen >= ABSENT_SECONDS

    def verdict(self) -> Verdict:
        if not (self._needs_turn and self._frames):
            return self._so_far
        if self.turned:
            return replace(self._so_far, liveness=LivenessResult.PASSED)
        reason = self._so_far.reason if self.matched is None else Reason.NOT_LIVE
        return Verdict(reason, self._so_far.scores, LivenessResult.FAILED)
