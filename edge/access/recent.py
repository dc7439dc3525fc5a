"""A short memory for nonces and request ids, by a monotonic clock that is passed in."""


class Recent:
    """At most ``limit`` keys, each kept for ``seconds``."""

    def __init__(self, seconds: float, limit: int) -> None:
        self._seconds, self._limit = seconds, limit
        self._added: dict[str, float] = {}

    def add(self, key: str, now: float) -> bool:
        """False if the key is here already, or there is no room for it."""
        self._added = {k: at for k, at in self._added.items() if now - at < self._seconds}
        if key in self._added or len(self._added) >= self._limit:
            return False
        self._added[key] = now
        return True

    def take(self, key: str, now: float) -> bool:
        """Whether the key was here. It is not any more."""
        return key in self._added and now - self._added.pop(key) < self._seconds
