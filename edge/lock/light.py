"""The door's prompt as a blinking light: pure logic, with a monotonic clock passed in."""

import math

from edge.schema import Schema

PROMPT_SECONDS = 15.0
"""A prompt's end may never come: the door can die, or the message be lost."""
_SLOW_SECONDS, _QUICK_SECONDS = 1.6, 0.4


class _Said(Schema):
    prompt: str


class Light:
    def __init__(self) -> None:
        self._since, self._period = -math.inf, _SLOW_SECONDS

    def hear(self, payload: bytes, now: float) -> None:
        prompt = _Said.parse(payload, "A prompt", "let only the door publish there").prompt
        self._since = -math.inf if prompt == "none" else now
        self._period = _QUICK_SECONDS if prompt == "turn_head" else _SLOW_SECONDS

    def lit(self, now: float) -> bool:
        age = now - self._since
        return age < PROMPT_SECONDS and age % self._period < self._period / 2
