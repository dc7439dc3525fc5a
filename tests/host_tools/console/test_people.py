import tempfile
from urllib.parse import urlencode

import pytest
from PIL import Image

from host_tools.site.store import open_site
from tests.console import record, upload


def page_of(office, name):
    return f"/people/{office('people', 'show', name)['id']}"


def test_a_bad_photo_is_named_or_shown_and_can_be_dropped(
    office, operator, orl, tmp_path, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    photos = [upload(orl / f"s7/{n}.pgm", "image.jpg") for n in range(1, 6)]
    photos += [
        upload(orl / "s35/1.pgm", "stray.pgm"),
        upload(orl / "s1/1.pgm", "../../cut.jpg", 20),
    ]
    page = operator.post("/people/new", name="Person 7", unrestricted="on", photos=photos)
    assert (
        "Added Person 7, with 6 new photos. 1 file could not be used: cut.jpg cannot be read"
        in page.text
    )
    assert "Bad stray.pgm Seems to show someone else" in page.text
    assert not list(tmp_path.iterdir())

    assert "Person 7 Every door, at any time Check photos" in operator.get("/people?check=1").text

    stray = page.values("formaction", "/drop")[-1]
    assert operator.get(stray.replace("/drop", ".jpg")).body.startswith(b"\xff\xd8")
    assert "stray" not in operator.post(stray).text
    assert operator.get(stray.replace("/drop", ".jpg")).status == 404
    again = operator.post(page_of(office, "Person 7") + "/photos", photos=upload(orl / "s7/1.pgm"))
    assert "Added 0 new photos" in again.text
    assert len(office("people", "show", "Person 7")["photos"]) == 5


def test_a_photo_far_larger_than_a_form_is_taken(office, operator, orl, tmp_path):
    Image.open(orl / "s1/7.pgm").resize((1840, 2240)).save(tmp_path / "large.bmp")
    page = operator.post(f"{page_of(office, 's1')}/photos", photos=upload(tmp_path / "large.bmp"))
    assert "Added 1 new photo." in page.text


def test_groups_hours_and_details(office, operator):
    early = {"name": "Early", "every_door": "on"}
    refused = operator.post("/group", **early, hours="9-5")
    assert "could be morning or evening" in refused.text
    assert refused.values("value", "9-5")
    assert "Mon-Fri 06:00-09:00" in operator.post("/group", **early, hours="weekdays 6-9").text

    s2, typed = page_of(office, "s2"), {"name": "s2", "card": "007", "last_day": "2001-02-03"}
    assert "Ended 3 Feb 2001" in operator.post(s2, **typed, groups="Early").text
    shown = office("people", "show", "s2")
    assert (shown["card"], shown["groups"]) == ("007", ["Early"])
    assert len(operator.get("/people?group=Early").values("class", "card person")) == 1

    assert "Tick either" in operator.post(s2, **typed).text
    assert "only group of 1 person" in operator.post("/group/remove?name=Early").text
    taken = operator.post(page_of(office, "s3"), name="s3", card="007", unrestricted="on")
    assert "s2 has card 007" in taken.text
    assert office("people", "show", "s2") == shown
    operator.post(s2, name="s2", unrestricted="on")
    assert "There is no group yet" in operator.post("/group/remove?name=Early").text


def test_groups_that_open_no_door_are_not_blamed_on_photos(office, operator):
    office("group", "add", "Shut", "--no-door")
    office("people", "edit", "s3", "--join", "Shut")
    for path in ("/people?group=Shut", page_of(office, "s3")):
        assert "Groups open no door" in (text := operator.get(path).text)
        assert "Check photos" not in text


def test_an_old_form_does_not_lift_a_suspension(office, operator):
    s5, typed = page_of(office, "s5"), {"name": "s5", "unrestricted": "on"}
    (typed["edition"],) = operator.get(s5).values("value", "^[0-9a-f]{64}$")
    assert "Saved." in operator.post(s5, **typed, suspended="on").text
    job = operator.submit(s5, **typed).headers["Location"]
    operator.wait_for("Saving s5 did not go as planned", "/people")
    assert "changed elsewhere" in operator.get(job).text
    assert "as planned" not in operator.get("/people").text
    assert office("people", "show", "s5")["suspended"]


def test_a_namesake_is_not_merged(office, operator, orl):
    before = office("people", "show", "s1")
    page = operator.post(
        "/people/new", name="S1", unrestricted="on", photos=upload(orl / "s9/1.pgm")
    )
    assert (page.status, "called S1 already" in page.text) == (400, True)
    assert office("people", "show", "s1") == before


@pytest.mark.parametrize("name", ["<b>x</b>", "=1+1", "\"'><b>{{7*7}}&amp`", "a/+#?%2f 김민준"])
def test_a_name_stays_text_on_every_page(office, operator, name):
    def check(page):
        assert name in page.text, page.path
        assert "b" not in [tag for tag, _ in page.tags]
        return page

    check(operator.post("/group", name=name, every_door="on", hours="always"))
    check(operator.get(f"/group?{urlencode({'name': name})}"))
    check(operator.post("/people/new", name=name, staff_number=name, groups=name))
    person = page_of(office, name)
    record(office, person=name, person_id=person.split("/")[2])
    for path in ("/", person, f"{person}/remove", f"/events?{urlencode({'person': name})}"):
        check(operator.get(path))
    assert check(operator.get(f"/people?{urlencode({'search': name})}")).values("value").count(name)
    check(operator.post(f"{person}/remove"))
    assert operator.get(person).status == 404
    check(operator.get("/events"))
    assert name in office.run("events").stdout


def test_a_change_waits_for_another_command_and_pages_do_not(office, operator):
    s4 = page_of(office, "s4")
    with open_site(office.folder / "site", exclusive=True):
        job = operator.submit(s4, name="Zoë 4", unrestricted="on").headers["Location"]
        operator.wait_for("Waiting for other work", job)
        assert "Saving Zoë 4" in operator.get("/people").text
    operator.wait_for("Saved.", job)
    assert operator.get("/people?search=4+ZOE").values("href", "/people/[0-9a-f]{16}") == [s4]


@pytest.mark.parametrize(
    "path",
    [
        "/people?page=" + "9" * 30,
        "/people?page=x",
        "/events?before=%00&door=%ff",
        "/events?person=%07",
        "/jobs/x",
        "/people/x",
        "/people/x/capture",
        "/people/x/remove",
        "/doors/x/open",
        "/group?name=x",
    ],
)
def test_a_mistyped_address_breaks_nothing(operator, path):
    page = operator.get(path)
    assert page.status < 500
    assert "Macegate" in page.text
