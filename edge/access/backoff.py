"""Slow down someone who keeps trying."""

import math
from collections import deque

from edge.access.reasons import Reason

_REJECTS = 5
_WITHIN_SECONDS = 60.0
_TRIES = frozenset({Reason.NO_MATCH, Reason.AMBIGUOUS, Reason.NOT_LIVE})


class Backoff:
    """After five rejects in a minute, nobody is judged for ``seconds``."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._rejects: deque[float] = deque(maxlen=_REJECTS)
        self._until = -math.inf

    def record(self, reason: Reason, now: float) -> bool:
        """Count a visit's outcome. True if a back-off starts with it."""
        if reason in _TRIES:
            self._rejects.append(now)
        if len(self._rejects) < _REJECTS or now - self._rejects[0] > _WITHIN_SECONDS:
            return False
        self._rejects.clear()
        self._until = now + self._seconds
        return True

    def holds(self, now: float) -> bool:
        return now < self._until
