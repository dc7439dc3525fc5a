"""From the switches to the relay and the alarms: pure logic, with a monotonic clock passed in."""

import math
from dataclasses import dataclass

from edge.link.messages import Alarm
from edge.lock.config import ContactSettings, LockConfig

STEADY_SECONDS = 0.03
"""A switch counts once it has kept its level this long, so bounce and spikes do nothing."""
STUCK_SECONDS = 60.0
_REBOUND_SECONDS = 1.0


@dataclass(frozen=True)
class State:
    unlocked: bool = False
    exiting: bool = False
    open: bool = False
    alarms: tuple[Alarm, ...] = ()


class _Switch:
    def __init__(self, on: bool, now: float) -> None:
        self.on, self.since = on, now
        self._differs_since: float | None = None

    def changed(self, level: bool, now: float) -> bool:
        if level == self.on:
            self._differs_since = None
        elif self._differs_since is None:
            self._differs_since = now
        elif now - self._differs_since >= STEADY_SECONDS:
            self.on, self.since, self._differs_since = level, now, None
            return True
        return False

    def on_for(self, seconds: float, now: float) -> bool:
        return self.on and now - self.since >= seconds


class Panel:
    """A door that is open at the start is not called forced: nobody saw how it opened."""

    def __init__(self, config: LockConfig, now: float, *, door_open: bool) -> None:
        self._pulse, self._rules = config.relay.pulse_seconds, config.contact or ContactSettings()
        self._exit_unlocks = config.exit_button is not None and config.exit_button.unlocks
        self._button, self._contact = _Switch(False, now), _Switch(door_open, now)
        self._exit_until = self._excused_until = -math.inf
        self._forced = False

    def step(self, now: float, *, accepted: bool, pressed: bool, door_open: bool) -> State:
        """``accepted`` is true during an accept's pulse; the others are the pins' raw levels."""
        self._button.changed(pressed, now)
        if self._button.on:
            self._exit_until = now + self._pulse
        exiting = now < self._exit_until
        if accepted or exiting:
            self._excuse(now + self._rules.grace_seconds)
        if self._contact.changed(door_open, now):
            if not door_open and not self._forced:
                self._excuse(now + _REBOUND_SECONDS)
            self._forced = door_open and now > self._excused_until
        raised = {
            Alarm.FORCED_OPEN: self._forced,
            Alarm.HELD_OPEN: self._contact.on_for(self._rules.held_open_seconds, now),
            Alarm.EXIT_STUCK: self._button.on_for(STUCK_SECONDS, now),
        }
        return State(
            unlocked=accepted or (exiting and self._exit_unlocks),
            exiting=exiting,
            open=self._contact.on,
            alarms=tuple(alarm for alarm, on in raised.items() if on),
        )

    def _excuse(self, until: float) -> None:
        self._excused_until = max(self._excused_until, until)
