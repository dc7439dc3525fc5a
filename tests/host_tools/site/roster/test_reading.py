import contextlib
import csv
import io
from datetime import date

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from edge.errors import MacegateError
from host_tools.site.days import DateOrder
from host_tools.site.roster.entries import read_roster
from host_tools.site.roster.files import Shelf

fixtures_are_shared = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
HEADER = ["Name", "Staff number", "Card", "Groups", "Last day"]
EXPECTED = [
    ("Zoë O\u2019Brien", "0042", "00012345", ("Staff", "Lab"), "2027-03-25"),
    ("Müller, Jörg", "7", "0099", ("Lab",), "2027-02-01"),
]


def read(path, *options):
    roster = read_roster(path, *options)
    assert roster.faults == []
    keys = ("staff_number", "card", "groups", "last_day")
    return [(e.name, *(e.given[key] for key in keys if key in e.given)) for e in roster.entries]


def workbook(rows, formats=None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell, number_format in (formats or {}).items():
        book.active[cell].number_format = number_format
    book.save(file)
    return file.getvalue()


@settings(fixtures_are_shared, max_examples=120)
@given(
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    case=st.sampled_from([str.upper, str.lower, lambda text: f" {text.replace(' ', '_')} "]),
    spelling=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y"]),
    title=st.sampled_from([[], [["Staff list, 2027"], []], [["Name"], ["sep=;"]]]),
    gap=st.sampled_from([[], [[]], [[""] * 5]]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_however_it_was_saved_it_reads_the_same(
    write, separator, encoding, ending, case, spelling, title, gap, quoting
):
    first, second = (
        [*row[:3], ", ".join(row[3]), date.fromisoformat(row[4]).strftime(spelling)]
        for row in EXPECTED
    )
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerows([*title, map(case, HEADER), first, *gap, second, *gap])
    assert read(write(text.getvalue().encode(encoding))) == EXPECTED


def test_a_workbook_is_read_as_it_is_shown(write):
    rows = [
        ["Staff list"],
        [],
        HEADER,
        ["Zoë O\u2019Brien", "0042", 12345, "Staff\nLab", date(2027, 3, 25)],
        ["Müller, Jörg", 7.0, "'0099", "Lab", 46419],
    ]
    assert read(write(workbook(rows, {"C4": "00000000"}))) == EXPECTED


def test_a_formula_that_was_never_worked_out_is_not_a_blank(write):
    roster = read_roster(write(workbook([["Name", "Last day"], ["=1+1"], ["Ann", "=TODAY()"]])))
    assert [entry.name for entry in roster.entries] == ["=1+1"]
    assert [row for row, _ in roster.faults] == [3]


def test_an_ambiguous_date_is_named_until_the_order_is_given(write):
    path = write("Name,Last day\nAnn,01/02/2027\n")
    ((row, fault),) = read_roster(path).faults
    assert row == 2
    assert all(word in fault for word in ("01/02/2027", "1 February", "2 January", "--dates"))
    assert read(path, DateOrder.MDY) == [("Ann", "2027-01-02")]
    mixed = write("Name,Last day\nAnn,01/02/2027\nBo,25/03/2027\nCy,03/25/2027\n")
    assert [row for row, _ in read_roster(mixed).faults] == [2]


def test_another_code_page_is_read_when_it_is_named(write):
    assert read(write("Name\nŁukasz\n".encode("cp1250")), None, "cp1250") == [("Łukasz",)]


def test_first_and_last_names_are_joined_and_other_columns_are_named(write):
    roster = read_roster(write("ID,Surname,First name,Staff no,Team\n1,Lee,Ann,07,Sales\n"))
    assert (roster.entries[0].name, roster.entries[0].given) == ("Ann Lee", {"staff_number": "07"})
    assert "'ID', 'Team'" in roster.warnings[0]


def test_a_name_is_not_doubled_by_its_parts(write):
    text = "Name,First name,Surname\nAnn Lee,,Lee\nBo,,Ek\nCher,Cher,\nDi Fox,Diana,Fox\n"
    assert read(write(text)) == [("Ann Lee",), ("Bo Ek",), ("Cher",), ("Di Fox",)]


def test_a_status_column_and_one_with_no_heading_are_named(write):
    named, bare = read_roster(write("Name,Status,,\nAnn,Active,2020-01-01,\n")).warnings
    assert "'Status'" in named
    assert bare.endswith("number 3.")


def test_the_first_sheet_of_people_is_read_and_the_others_are_named(write):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Name", "Acme staff list"])
    for title, columns in (("Staff", 2), ("Leavers", 3)):
        sheet = book.create_sheet(title)
        sheet.append(HEADER[:columns])
        sheet.append([f"In {title}"])
    book.save(file)
    roster = read_roster(write(file.getvalue()))
    assert [entry.name for entry in roster.entries] == ["In Staff"]
    assert "Leavers" in roster.warnings[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        ("Name,Card\n", "must list"),
        ("Name,Gruops\nAnn,Lab\n", "looks like 'Groups'"),
        ("Name,Last dya\nAnn,2027-01-01\n", "looks like 'Last day'"),
        ("Name,Until,End date\nAnn,,\n", "mean the same"),
        ('Name,Card\n"Ann,1\nBo,2\n', "row 2: a quotation"),
        ("Name,Card\nLee, Ann,1\n", "more cells"),
        ("Name,Card\nAnn,1.23457E+11\n", "rounded"),
        ("Name,Card\nAnn,#N/A\n", "#N/A"),
        ("Name,Suspended\nAnn,maybe\n", "yes or no"),
        (workbook([["Name", "Card"], ["Ann", 1234567890123456789]]), "rounded"),
        (b"\xd0\xcf\x11\xe0 the old format", "save it as xlsx"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_what_cannot_be_trusted_is_refused_with_its_cause(load, content, cause):
    with pytest.raises(MacegateError, match=cause.replace("+", r"\+")):
        load(content)


@settings(fixtures_are_shared, max_examples=100)
@given(
    st.sampled_from([",".join(HEADER).encode() + b"\nAnn,1,2,Lab,2027-01-01", workbook([HEADER])]),
    st.floats(0, 1),
    st.binary(max_size=6),
)
def test_a_damaged_file_gives_a_plan_or_a_line(load, content, where, junk):
    at = int(where * len(content))
    with contextlib.suppress(MacegateError):
        assert load(content[:at] + junk + content[at + 2 :]).changes


def test_photo_paths_are_read_as_windows_and_macos_would(tmp_path):
    (tmp_path / "Photos").mkdir()
    files = [tmp_path / "Photos" / name for name in ("Lee, Ann.JPG", "Zoe\u0308.png", "b.png")]
    for file in files:
        file.touch()
    shelf = Shelf(tmp_path)
    assert shelf.files("photos\\lee, ann.jpg; ./Photos/Zoë.png") == files[:2]
    assert shelf.files(f"{files[2]}, photos/z*") == [files[2], files[1]]
    assert shelf.files("Photos/") == files
    with pytest.raises(MacegateError, match=r"c\.png"):
        shelf.files("Photos/b.png; Photos/c.png")
