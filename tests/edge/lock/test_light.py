import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.access.prompt import Prompt
from edge.errors import MacegateError
from edge.lock.light import PROMPT_SECONDS, Light


def shown(*prompts):
    light = Light()
    for prompt in prompts:
        light.hear(json.dumps({"prompt": prompt}).encode(), 100)
    return light


def flashes(light, start=100):
    """In eight seconds."""
    levels = (light.lit(start + step / 100) for step in range(790))
    return sum(lit for lit, _ in itertools.groupby(levels))


@pytest.mark.parametrize("prompt", Prompt)
def test_turning_the_head_is_a_quick_blink_and_any_other_prompt_a_slow_one(prompt):
    assert flashes(shown(prompt)) == {Prompt.NONE: 0, Prompt.TURN_HEAD: 20}.get(prompt, 5)


def test_a_prompt_ends_when_the_door_says_so_or_falls_silent():
    assert flashes(shown()) == flashes(shown("turn_head", "none")) == 0
    assert flashes(shown("turn_head"), start=100 + PROMPT_SECONDS) == 0


@given(st.binary() | st.text().map(lambda text: json.dumps({"prompt": [text]}).encode()))
def test_what_is_no_prompt_is_refused(payload):
    light = Light()
    with pytest.raises(MacegateError, match="A prompt"):
        light.hear(payload, 100)
    assert not light.lit(100)
