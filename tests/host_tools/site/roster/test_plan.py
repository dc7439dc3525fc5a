import csv
import io
import sqlite3

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from edge.errors import MacegateError
from host_tools.site.groups import all_groups
from host_tools.site.leavers import delete_person
from host_tools.site.people import everyone, find, insert_person
from host_tools.site.roster.export import export_roster
from host_tools.site.roster.plan import RosterError
from host_tools.site.sheets import csv_bytes

NAMES = [
    "Ann Lee",
    "ann lee",
    "Ann Lee (1)",
    "김민준",
    "=1+1",
    "'=1",
    "a;@b",
    "-x",
    "<b>x</b>",
    'a"b',
]


def cards(site):
    return {member.name: member.details.card for member in everyone(site)}


def actions(plan):
    return {change.action for change in plan.changes}


def test_two_people_with_one_name_stay_apart_in_any_order(site, load):
    load("Name,Staff number,Card\nAnn Lee,1001,1\nAnn Lee,1002,2\nBo,,3\nBo,,4\n")
    before = everyone(site)
    assert cards(site) == {
        "Ann Lee (1001)": "1",
        "Ann Lee (1002)": "2",
        "Bo (1)": "3",
        "Bo (2)": "4",
    }
    load("Name,Staff number,Card\nBo,,4\nBo,,3\nAnn Lee,1002,2\nAnn Lee,1001,1\n")
    assert everyone(site) == before
    with pytest.raises(MacegateError, match="More than one person is called Ann Lee"):
        load("Name,Suspended\nAnn Lee,yes\n")


def test_a_namesake_who_joins_later_is_someone_new(site, load):
    load("Name,Staff number,Card\nAnn Lee,1001,1\n")
    load("Name,Staff number,Card\nAnn Lee,1002,2\n")
    assert cards(site) == {"Ann Lee": "1", "Ann Lee (1002)": "2"}


def test_namesakes_with_nothing_to_tell_them_apart_are_refused(load):
    with pytest.raises(MacegateError, match="staff number"):
        load("Name,Last day\nAnn,2027-01-01\nAnn,2028-01-01\n")


def test_one_bad_row_changes_nothing_and_every_fault_is_listed(site, load):
    load("Name,Card\nAnn,1\n")
    before = site.db.serialize()
    with pytest.raises(RosterError) as raised:
        load("Name,Card,Groups,Last day,Photos\nBo,2,New,,\nCy,1,,,\nDi,,,never,\nEd,,,,ed.jpg\n")
    assert [line.split(", ")[1][:5] for line in raised.value.faults] == ["row 3", "row 4", "row 5"]
    assert site.db.serialize() == before


def test_a_failure_while_storing_leaves_nothing(site, load):
    site.db.execute(
        "CREATE TRIGGER full BEFORE INSERT ON people WHEN new.name = 'Bo' "
        "BEGIN SELECT raise(ABORT, 'disk full'); END"
    )
    with pytest.raises(sqlite3.DatabaseError):
        load("Name,Groups\nAnn,Lab\nBo,Lab\n")
    assert (everyone(site), all_groups(site)) == ([], [])


def test_cards_can_be_swapped_and_a_surname_changed(site, load):
    load("Name,Staff number,Card\nAnn Lee,1,11\nBo,2,22\n")
    assert "Renamed" in load("Name,Staff number,Card\nAnn Ek,1,22\nBo,2,11\n").warnings[0]
    assert cards(site) == {"Ann Ek": "22", "Bo": "11"}


@pytest.mark.parametrize("rows", ["1,Bo Lee\n2,Ann Lee\n", "1,Cy Ek\n"], ids=["sorted", "reused"])
def test_a_staff_number_hands_nobodys_photos_to_another(load, rows):
    load("ID,Name\n1,Ann Lee\n2,Bo Lee\n")
    with pytest.raises(MacegateError, match="1 is Ann Lee's, whose photos"):
        load(f"ID,Name\n{rows}")


def test_one_photo_in_two_rows_stops_the_import(load, tmp_path):
    (tmp_path / "10.jpg").touch()
    (tmp_path / "101.jpg").touch()
    with pytest.raises(MacegateError, match=r"Ann, in row 2, has the photo \S+101.jpg too"):
        load("Name,Photo\nAnn,10*.jpg\nBo,101*.jpg\n")


@pytest.mark.parametrize(
    ("again", "warning"),
    [("Name,Card\nAnn,2\n", "by name alone"), ("Name,First day\nAnn,-\n", "earlier first")],
)
def test_a_new_card_by_name_alone_and_an_earlier_start_are_warned_of(load, again, warning):
    load("Name,Card,First day\nAnn,1,2030-01-01\n")
    assert warning in load(again).warnings[0]


@pytest.mark.parametrize(
    ("row", "later", "returns"),
    [
        ("Ann Lee,0042", "Ann Lee,0042", False),
        ("Ann Lee,0042", "Ann Lee (left),42", False),
        ("Ann Lee,0042", "ANN LEE,", False),
        ("Ann Lee,", "Ann Lee,7", False),
        ("Ann Lee,0042", "Ann Lee,7", True),
    ],
)
def test_a_leaver_is_passed_over_but_not_a_namesake(site, load, row, later, returns):
    load(f"Name,ID\n{row}\nBo,1\n")
    with site.db:
        delete_person(site, find(site, "Ann Lee"))
    plan = load(f"Name,ID\n{later}\nBo,1\n")
    assert len(everyone(site)) == 1 + returns
    assert ("Removed earlier" in "".join(plan.warnings)) != returns


def test_a_leavers_row_does_not_go_to_a_namesake(site, load):
    load("Name,ID\nAnn Lee,42\n")
    with site.db:
        delete_person(site, find(site, "42"))
        insert_person(site, "Ann Lee")
    load("Name,ID,Card\nAnn Lee,42,9\n")
    assert cards(site) == {"Ann Lee": None}


def test_zeros_that_a_spreadsheet_dropped_are_kept(site, load):
    load("Name,Staff number,Card\nO'Brien,0042,00099\n")
    plan = load("Name,Staff number,Card\nO\u2019Brien,42,99\n")
    assert actions(plan) == {"keep"}
    assert "leading zeros" in plan.warnings[0]


@pytest.mark.parametrize("again", ["Name\nAnn\n", "Name,Groups,Last day,Suspended\nAnn,,,\n"])
def test_a_missing_column_or_a_blank_cell_lifts_no_limit(site, load, again):
    load("Name,Groups,Last day,Suspended\nAnn,Lab,2027-01-01,yes\n")
    before = everyone(site)
    load(again)
    assert everyone(site) == before


def test_limits_are_lifted_only_in_so_many_words_and_with_a_warning(site, load):
    load("Name,Groups,Last day\nAnn,Lab,2027-01-01\n")
    with pytest.raises(MacegateError, match="unrestricted"):
        load("Name,Groups\nAnn,-\n")
    said = " ".join(load("Name,Groups,Last day\nAnn,Unrestricted,-\nBo,,\n").warnings)
    assert "every door at any time: 2 people" in said
    assert "later last day: 1 person" in said
    assert (find(site, "Ann").details.groups, find(site, "Ann").details.last_day) == ((), None)


def test_a_misspelt_group_opens_no_door(site, load):
    load("Name,Groups\nAnn,Cleaners\nCy,CLEANERS\n")
    assert "is it Cleaners?" in load("Name,Groups\nBo,Claeners\n").warnings[0]
    assert [(g.name, g.doors) for g in all_groups(site)] == [("Claeners", ()), ("Cleaners", ())]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(st.sampled_from(NAMES), st.booleans(), st.sampled_from(["", "+A", "B; a"])),
        min_size=1,
        max_size=6,
    ),
    st.sampled_from(["out.csv", "out.xlsx"]),
)
def test_the_same_roster_or_its_export_changes_nothing(site, load, tmp_path, people, name):
    with site.db:
        site.db.execute("DELETE FROM people")
    rows = [(n, f"0{i}" * numbered, f"00{i}", g) for i, (n, numbered, g) in enumerate(people)]
    header = ("Name", "Staff number", "Card", "Groups")
    load(csv_bytes([header, *rows]))
    assert sorted(cards(site).values()) == [row[2] for row in rows]
    assert actions(load(csv_bytes([header, *reversed(rows)]))) == {"keep"}
    (out := tmp_path / name).unlink(missing_ok=True)
    export_roster(site, out)
    assert actions(load(out.read_bytes())) == {"keep"}


def test_an_export_holds_no_formula(site, load, tmp_path):
    load("Name,Card\n=1+1,-007\n@a;=b,+2\n")
    export_roster(site, tmp_path / "out.csv")
    export_roster(site, tmp_path / "out.xlsx")
    text = (tmp_path / "out.csv").read_text("utf-8-sig")
    for separator in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert (sheet["A2"].value, sheet["A2"].data_type, sheet["C2"].value) == ("=1+1", "s", "-007")


def test_the_stores_work_grows_in_step_with_the_roster(site, load):
    def steps(people):
        counted = []
        site.db.set_progress_handler(lambda: counted.append(1), 1000)
        rows = "".join(f"P{i // 2},{i},0{i},G{i % 9}\n" for i in range(people))
        for _ in range(2):
            load(f"Name,Staff number,Card,Groups\n{rows}")
        assert len(everyone(site)) == people
        with site.db:
            site.db.execute("DELETE FROM people")
        return len(counted)

    assert steps(2000) < 12 * steps(200)
