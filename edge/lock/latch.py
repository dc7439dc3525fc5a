"""Whether to be unlocked: pure logic, with a monotonic clock passed in."""

import math
import secrets
from dataclasses import dataclass, field

from edge.errors import MacegateError
from edge.link.messages import NONCE_SECONDS, Decision

_CHALLENGE_SECONDS = 1.0


@dataclass(frozen=True)
class _Issued:
    at: float
    honoured: set[str] = field(default_factory=set)
    """The ids of the accepts that bore this nonce."""


class Latch:
    """Nonces live in memory alone, so nothing said before a restart counts after it."""

    def __init__(self, door: str, door_public_key: str, pulse_seconds: float) -> None:
        self._door, self._key, self._pulse = door, door_public_key, pulse_seconds
        self._nonces: dict[str, _Issued] = {}
        self._challenged = self._unlocked_until = -math.inf

    def challenge(self, now: float) -> str | None:
        """A new nonce to publish, if one is due."""
        if now - self._challenged < _CHALLENGE_SECONDS:
            return None
        self._nonces = {n: i for n, i in self._nonces.items() if now - i.at < NONCE_SECONDS}
        nonce = secrets.token_hex(16)
        self._nonces[nonce], self._challenged = _Issued(now), now
        return nonce

    def hear(self, payload: bytes, now: float, *, retained: bool = False) -> Decision | None:
        """The accept that unlocks, or None for a reject. Anything else is raised, with why."""
        if retained:
            raise MacegateError("The decision was retained; let only the door publish there.")
        decision = Decision.verify(payload, self._key)
        if decision.door != self._door:
            raise MacegateError("The decision is for another door; check `door` in lock.toml.")
        if decision.decision != "accept":
            return None
        issued = self._nonces.get(decision.nonce or "")
        if issued is None or now - issued.at >= NONCE_SECONDS:
            raise MacegateError("The accept is late, or not for this lock; step away and return.")
        if decision.id in issued.honoured:
            raise MacegateError("The accept has been used; let only the door publish there.")
        issued.honoured.add(decision.id)
        self._unlocked_until = now + self._pulse
        return decision

    def unlocked(self, now: float) -> bool:
        return now < self._unlocked_until
