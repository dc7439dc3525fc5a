"""With a real door, lock and broker. The tests follow one story, in order."""

import pytest

from host_tools.console.pages import doors, people
from tests.doorway import frozen
from tests.rig import PATIENCE, until


@pytest.fixture(scope="module", autouse=True)
def pushed(front, operator):
    assert "Changes have not reached front" in operator.wait_for("Lock connected").text
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(doors, "CONFIRM_SECONDS", PATIENCE)
        page = operator.post("/push")
        assert "Every door has your changes" in page.text
        assert "not reached" not in page.text
        yield


def test_a_stranger_is_refused_enrolled_at_the_door_and_let_in(office, front, operator):
    front.visit("s30")
    operator.wait_for("Someone Refused The face was not recognised")
    person = operator.post("/people/new", name="Person 30", unrestricted="on").path.split("?")[0]
    front.show("s30")
    shown = operator.post(f"{person}/capture", door="front")
    front.leave()
    assert "Is this Person 30?" in shown.text
    assert operator.get(shown.values("src", "jpg")[0]).body.startswith(b"\xff\xd8")
    assert not office("people", "show", "Person 30")["photos"]

    first = shown.values("value", "^[0-9a-f]{12}$")[0]
    page = operator.post(f"{person}/capture/confirm", keep=first)
    assert [photo["id"] for photo in office("people", "show", "Person 30")["photos"]] == [first]
    assert "Changes have not reached the doors" in page.text
    assert "no longer held" in operator.post(f"{person}/capture/confirm", keep=first).text
    assert "Every door has your changes" in operator.post("/push").text
    assert front.visit("s30")[1] == "match"
    operator.wait_for("Person 30 Let in")


def test_opening_is_recorded(front, operator):
    before = front.pulses()
    until(lambda: "front was unlocked" in operator.post("/doors/front/open").text)
    until(lambda: front.pulses() > before)
    operator.wait_for("ordered by console at 127.0.0.1 Opened")


def test_an_outage_is_shown_and_a_removal_reaches_the_door_after_it(
    office, front, operator, own_broker
):
    own_broker.kill()
    assert "front No news" in operator.wait_for("The doors cannot be reached").text
    decision, _ = front.visit("s2")
    page = operator.post(f"/people/{office('people', 'show', 's2')['id']}/remove")
    assert "s2 is erased here, but no door knows" in page.text
    assert "Changes have not reached front" in page.text

    own_broker.start()
    operator.wait_for("s2 Let in")
    assert "Every door has your changes" in operator.post("/push").text
    assert office("status")["doors"][0]["up_to_date"]
    assert [event["id"] for event in office.lines("events")].count(decision) == 1
    assert "cannot be reached" not in operator.wait_for("front Working Up to date").text


def test_a_silent_door_is_named_until_it_has_the_change(office, front, operator, monkeypatch):
    monkeypatch.setattr(people, "CONFIRM_SECONDS", 0)
    with frozen(front.door.popen):
        page = operator.post(f"/people/{office('people', 'show', 's3')['id']}/remove")
    assert "s3 is erased here, but may still get in at front" in page.text
    assert "Changes have not reached front" in page.text
    assert "not reached" not in operator.wait_for("front Working Up to date").text
    front.door.end()
    operator.wait_for("front Offline")
