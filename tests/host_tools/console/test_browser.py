"""In Chromium: what the script and the style sheet add."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.console import PASSWORD, record
from tests.rig import PATIENCE

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files)
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


@pytest.fixture(scope="module")
def page(url):
    """Signed in by keyboard, at the width of a small phone."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page, complaints = (
            browser.new_page(base_url=url, viewport={"width": 320, "height": 640}),
            [],
        )
        page.set_default_timeout(PATIENCE * 1000)
        page.on("console", lambda said: said.type == "error" and complaints.append(said.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda r: r.url.startswith(url) or complaints.append(r.url))
        page.goto("/")
        expect(page.get_by_label("Password")).to_be_focused()
        page.keyboard.type(f"{PASSWORD}\n")
        page.wait_for_url("/")
        yield page
        browser.close()
    assert complaints == []


def tab_to(page, target):
    for _ in range(50):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"{target} cannot be reached by keyboard")


def test_add_someone_by_keyboard_and_drop_their_photos(page, office, orl):
    name = "<b>x</b>" + "W" * 80
    page.goto("/people")
    tab_to(page, page.get_by_role("link", name="Add a person"))
    page.keyboard.press("Enter")
    page.wait_for_url("/people/new")
    tab_to(page, page.get_by_label("Name"))
    page.keyboard.type(f"{name}\n")
    expect(page.get_by_text(f"Added {name}")).to_be_visible()
    page.wait_for_load_state()

    page.evaluate(DROP, [[f"{n}.pgm", list((orl / f"s8/{n}.pgm").read_bytes())] for n in (1, 2, 3)])
    expect(page.get_by_text("Added 3 new photos")).to_be_visible()
    page.wait_for_load_state()
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("button", name="Delete 1.pgm").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete 2.pgm").click()
    expect(page.get_by_text("The photo is deleted")).to_be_visible()
    assert [p["source"] for p in office("people", "show", name)["photos"]] == ["1.pgm", "3.pgm"]

    record(office, person=name)
    for path in (page.url, "/", "/people", "/people/new", "/events", "/groups", "/group"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") == 320, path


def test_the_ticks_for_doors_exclude_each_other_and_one_is_needed(page, office):
    office("group", "add", "Early", "--every-door", "--hours", "06:00-09:00")
    page.goto("/people/new")
    page.get_by_label("Name").fill("Person 9")
    page.get_by_role("button", name="Add").click()
    everywhere = page.get_by_label("Every door, at any time")
    expect(everywhere).to_be_focused()
    everywhere.check()
    page.get_by_label("Early").check()
    expect(everywhere).not_to_be_checked()
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_text("Added Person 9")).to_be_visible()
    assert office("people", "show", "Person 9")["groups"] == ["Early"]


def test_events_arrive_as_text_and_leave_the_focus_alone(page, office):
    record(office, id="first", person="s1", person_id=office("people", "show", "s1")["id"])
    page.goto("/events")
    page.locator("#event-first").focus()
    record(office, person="<img src=x>", decision="reject", reason="expired")
    newest = page.locator(".event").first
    expect(newest).to_contain_text("<img src=x> Refused They were recognised, but their last day")
    expect(page.locator("#event-first")).to_be_focused()
