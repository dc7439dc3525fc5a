from types import SimpleNamespace

import pytest

from tests import soak
from tests.doorway import Service


@pytest.mark.usefixtures("mosquitto")
def test_a_short_soak_with_each_kind_of_fault(tmp_path):
    result = soak.run(tmp_path, seed=1, visits=24, faults=len(soak.FAULTS), doors=2)
    assert not any(result["failures"].values()), result


def test_the_soak_would_notice_each_kind_of_wrong_unlock():
    lock = Service([])
    unlocks = (10.3, "good"), (10.4, "good"), (23, "slow"), (30.3, "stranger")
    lock.lines = [f"{at} Unlocking for decision {name}.\n" for at, name in unlocks]
    visits = [("s1", 10, 10.4), ("s1", 20, 20.4), ("s30", 30, 30.4)]
    events = {
        name: {"time": f"1970-01-01T00:00:{second}.2Z", "person": "s1"}
        for name, second in (("good", 10), ("slow", 20), ("stranger", 30))
    }
    post = SimpleNamespace(lock=lock, visits=visits, pulses=lambda: 5)
    assert soak.judge_unlocks(post, events)[1] == {"late": 1, "double": 1, "unearned": 2}
