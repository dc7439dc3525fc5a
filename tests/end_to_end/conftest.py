import pytest

from tests.doorway import STILLS, Doorway
from tests.rig import MOSQUITTO, PATIENCE


@pytest.fixture
def mosquitto():
    if not MOSQUITTO:
        pytest.skip("needs mosquitto")


@pytest.fixture
def site(trained, broker):
    trained("set", "--broker", broker.url)
    return trained


@pytest.fixture
def doorways(mosquitto):
    """``doorways(host)`` adds a door and its lock, which end with the test."""
    made = []

    def add(host, name="front", sections=STILLS):
        made.append(Doorway(host, name, sections))
        return made[-1]

    yield add
    for doorway in made:
        doorway.close()


@pytest.fixture
def front(site, doorways):
    """A door that runs the site's bundle, and its lock."""
    doorway = doorways(site)
    doorway.door.start()
    doorway.lock.start()
    site("push", "--timeout", PATIENCE)
    return doorway
