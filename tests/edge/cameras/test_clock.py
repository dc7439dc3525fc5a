import pytest

from edge.cameras.clock import StreamClock


def test_frames_that_come_in_a_burst_after_a_hold_up_keep_their_age():
    clock = StreamClock()
    clock.captured(0, 100)
    times = [clock.captured(stamp, 102) for stamp in (0.5, 1, 1.5, 2)]
    assert times == pytest.approx([100.5, 101, 101.5, 102], abs=0.01)
    assert not clock.fallen_behind


@pytest.mark.parametrize("rate", [0, 0.999, 1.001, -1])
def test_stamps_that_drift_stick_or_run_backwards_make_no_frame_look_old_or_early(rate):
    clock = StreamClock()
    for second in range(5000):
        assert second - 0.01 < clock.captured(second * rate, second) <= second


def test_a_delay_that_stays_is_noticed():
    clock = StreamClock()
    clock.captured(0, 0)
    behind = []
    for second in range(1, 5):
        clock.captured(second, second + 1)
        behind.append(clock.fallen_behind)
    assert behind == [False, False, True, True]
