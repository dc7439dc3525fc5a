import unicodedata

from host_tools.site.sheets import csv_bytes
from tests.rig import PATIENCE, until

NAMES = ["Zoë", "김민준", "O'Brien", "a/+#", "=1+1"]


def test_a_rosters_names_and_rules_reach_the_door(site, doorways, listener, tmp_path):
    rows = [("Name", "Staff number", "Groups")]
    for number, name in enumerate(NAMES, 1):
        site("people", "edit", f"s{number}", "--name", name, "--staff-number", number)
        rows.append((unicodedata.normalize("NFD", name), number, "Staff"))
    (tmp_path / "staff.csv").write_bytes(csv_bytes(rows))
    site("enroll", "--roster", tmp_path / "staff.csv")
    front = doorways(site)
    front.door.start()
    site("push", "--timeout", PATIENCE)
    assert front.visit("s4")[1] == "wrong_door"

    site("group", "edit", "Staff", "--door", "front")
    site("push", "--timeout", PATIENCE)
    assert front.visit("s4")[1] == "match"
    until(lambda: "a/+#" in [said["person"] for said in listener.json("/decision")])

    assert [person["name"] for person in site("people", "list")] == sorted(NAMES, key=str.casefold)
    assert site("people", "remove", "=1+1", "--timeout", PATIENCE)["confirmed"] == ["front"]
