"""Waits with limits that are generous enough for a busy machine."""

import time

LIMIT = 60


def until(condition):
    """The first true value of ``condition()``."""
    deadline = time.monotonic() + LIMIT
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return value


def next_frame(camera):
    return until(lambda: camera.newest(0.1))


def fault(camera):
    """The first health that names a fault."""
    return until(lambda: (health := camera.health) not in ("ok", "starting") and health)


def is_red(picture):
    blue, green, red = picture.mean((0, 1))
    return red > 200 and max(blue, green) < 50
