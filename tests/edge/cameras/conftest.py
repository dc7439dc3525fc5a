from contextlib import ExitStack, closing

import pytest

from edge.cameras.settings import CameraSettings
from edge.cameras.sources import open_camera


@pytest.fixture
def opened():
    """Opens cameras from settings, and closes them after the test."""
    with ExitStack() as stack:
        yield lambda **keys: stack.enter_context(closing(open_camera(CameraSettings(**keys))))
