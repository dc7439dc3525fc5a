import subprocess
import sys

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from edge.access.hours import ALWAYS, DAY, WEEK, format_hours, parse_hours, within
from edge.errors import MacegateError

OFFICE = "Mon-Fri 09:00-17:30"
SPANS = st.tuples(st.integers(0, WEEK - 1), st.integers(1, DAY - 1))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Mon-Fri 08:00-18:00, Sat 9-12", "Mon-Fri 08:00-18:00, Sat 09:00-12:00"),
        ("monday to FRIDAY: 9am \u2013 5.30 PM", OFFICE),
        ("weekdays 0900-1730", OFFICE),
        ("Mo,Tues,Wed/Thurs & Fridays\u00a09-17h30", OFFICE),
        ("Mon 8-12, 13-17 and Wed 8-12, 13-17", "Mon,Wed 08:00-12:00 13:00-17:00"),
        ("Fri-Mon 22:00-6:00", "Mon,Fri-Sun 22:00-06:00"),
        ("Sat 12:00-05:00", "Sat 12:00-05:00"),
        ("Sat noon-midnight", "Sat 12:00-24:00"),
        ("7-19", "Mon-Sun 07:00-19:00"),
        ("Sat; Sun 10-12", "Sat 00:00-24:00, Sun 10:00-12:00"),
        ("Sat, Sun 10-12", "Sat-Sun 10:00-12:00"),
        ("Mon-Fri\n8-12; 13-17\nSat;9-12", "Mon-Fri 08:00-12:00 13:00-17:00, Sat 09:00-12:00"),
        ("Mon 4-14, 01:00-03:00, 2am-3am", "Mon 01:00-03:00 02:00-03:00 04:00-14:00"),
        ("weekend all day", "Sat-Sun 00:00-24:00"),
        ("24/7", "always"),
        ("daily 0-24", "always"),
    ],
)
def test_hours_are_read_as_people_type_them(typed, meant):
    assert format_hours(parse_hours(typed)) == meant


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("Mon-Fri 9-5", "morning or evening"),
        ("Mon-Fri 9:00-5:30", "morning or evening"),
        ("Mon 1-5pm", "morning or evening"),
        ("Mon 8-12, 1-5", "morning or evening"),
        ("Sat 2:30-6", "morning or evening"),
        ("weekdays 24/7", "twice"),
        ("Mon-Fri daily 8-18", "twice"),
        ("9-17 Mon-Fri", "days go before"),
        ("Mon 9", "no span"),
        ("Mon 9-9", "no span"),
        ("Mon 9-25", "no span"),
        ("Mon 9:60-11", "no span"),
        ("Mon 13am-2pm", "no span"),
        ("Mon-Fri 9-17 except Wed", "no day"),
        ("Mon-Fri 9-17, Sat closed", "no day"),
        ("T 9-17", "no day"),
        ("never", "no day"),
        (" , ", "No hours"),
        ("Mon 9-17 " * 200, "1000 characters"),
        (" ".join(f"0{h}:10-0{h}:20" for h in range(9)), "56 spans"),
    ],
)
def test_doubtful_hours_are_refused_rather_than_guessed(typed, said):
    with pytest.raises(MacegateError, match=said):
        parse_hours(typed)


@example({(601, 1439), (DAY + 750, 1400), (2 * DAY + 660, DAY - 61)})
@given(st.sets(SPANS | st.sampled_from(ALWAYS), min_size=1, max_size=20))
def test_printed_hours_read_back_the_same(spans):
    hours = tuple(sorted(spans))
    assert parse_hours(format_hours(hours)) == hours


@given(SPANS)
def test_a_span_holds_its_own_minutes_and_no_others(span):
    start, length = span
    held = {minute for minute in range(WEEK) if within((span,), minute)}
    assert held == {minute % WEEK for minute in range(start, start + length)}


def test_the_rules_load_without_numpy():
    code = "import sys, edge.access.rules; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
