import os
from pathlib import Path

import pytest
from hypothesis import settings

from host_tools.orl import orl_folder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder that holds the research sets, in data/, and the outside models, in models/."""
    if not os.environ.get("MACEGATE_DATA"):
        pytest.skip("needs the research sets: set MACEGATE_DATA")
    return Path(os.environ["MACEGATE_DATA"]).resolve()


@pytest.fixture(scope="session")
def orl():
    return orl_folder()
