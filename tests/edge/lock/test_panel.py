import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.link.messages import Alarm
from edge.lock.config import LockConfig
from edge.lock.panel import STUCK_SECONDS, Panel, State
from tests.messages import PUBLIC

STEP = 0.02


class Bench:
    """A panel with a 3 s pulse, 2 s of grace and 30 s to stay open, sampled as the lock does."""

    def __init__(self, door_open=False, **sections):
        base = {"door": "front", "door_public_key": PUBLIC, "broker": {"url": "mqtt://localhost"}}
        config = LockConfig(**base | {"exit_button": {}, "contact": {}} | sections)
        self.panel, self.now = Panel(config, 0, door_open=door_open), 0

    def hold(self, seconds, accepted=False, pressed=False, door_open=False):
        """Each state that it passes through."""
        states = []
        for _ in range(round(seconds / STEP)):
            self.now += STEP
            states.append(
                self.panel.step(self.now, accepted=accepted, pressed=pressed, door_open=door_open)
            )
        return states

    def alarms(self, seconds, **levels):
        return {alarm for state in self.hold(seconds, **levels) for alarm in state.alarms}


def test_the_exit_button_unlocks_while_held_and_for_a_pulse_after():
    bench = Bench()
    assert all(state.unlocked for state in bench.hold(10, pressed=True)[2:])
    assert sum(state.unlocked for state in bench.hold(10)) * STEP == pytest.approx(3, abs=0.1)


def test_spikes_on_the_wires_do_nothing():
    bench = Bench()
    for _ in range(50):
        states = bench.hold(2 * STEP, pressed=True, door_open=True) + bench.hold(STEP)
        assert set(states) == {State()}


def test_an_exit_switch_in_a_handle_excuses_the_opening_without_unlocking():
    bench = Bench(exit_button={"unlocks": False})
    states = bench.hold(0.2, pressed=True) + bench.hold(5, door_open=True)
    assert states[-1].open
    assert not any(state.unlocked or state.alarms for state in states)


def test_a_stuck_exit_button_keeps_the_way_open_and_raises_an_alarm():
    bench = Bench()
    assert not bench.alarms(STUCK_SECONDS - 1, pressed=True)
    state = bench.hold(2, pressed=True)[-1]
    assert (state.unlocked, state.alarms) == (True, (Alarm.EXIT_STUCK,))
    assert bench.hold(4)[-1] == State()


@pytest.mark.parametrize(("wait", "alarms"), [(0, set()), (1.8, set()), (2.1, {"forced_open"})])
def test_an_opening_is_forced_once_the_pulse_and_its_grace_are_over(wait, alarms):
    bench = Bench()
    bench.hold(3, accepted=True)
    bench.hold(wait)
    assert bench.alarms(10, door_open=True) == alarms


def test_only_shutting_the_door_ends_a_forced_alarm():
    bench = Bench()
    bench.hold(1, door_open=True)
    assert bench.hold(1, accepted=True, pressed=True, door_open=True)[-1].alarms == ("forced_open",)
    assert bench.hold(0.1)[-1].alarms == ()


@pytest.mark.parametrize(
    ("accepted", "shut", "alarms"),
    [(True, 0.3, ()), (True, 1.2, ("forced_open",)), (False, 0.3, ("forced_open",))],
)
def test_a_door_may_rebound_after_a_rightful_opening(accepted, shut, alarms):
    bench = Bench()
    bench.hold(1, accepted=accepted)
    bench.hold(10, door_open=True)
    bench.hold(shut)
    assert bench.hold(0.5, door_open=True)[-1].alarms == alarms


def test_a_propped_door_raises_its_alarm_though_people_keep_being_accepted():
    bench = Bench()
    assert not bench.alarms(29.9, accepted=True, door_open=True)
    assert bench.alarms(0.3, accepted=True, door_open=True) == {Alarm.HELD_OPEN}
    assert bench.hold(0.1)[-1] == State()


def test_a_door_found_open_at_the_start_is_not_forced_but_can_be_held():
    assert Bench(door_open=True).alarms(31, door_open=True) == {Alarm.HELD_OPEN}


@given(st.lists(st.tuples(st.sampled_from([0.02, 0.1, 2]), st.booleans(), st.booleans())))
def test_the_contact_never_moves_the_relay(spells):
    bench = Bench()
    for seconds, accepted, door_open in spells:
        states = bench.hold(seconds, accepted=accepted, door_open=door_open)
        assert {state.unlocked for state in states} == {accepted}
