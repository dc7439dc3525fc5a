import contextlib
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.errors import MacegateError
from host_tools.site.days import DateOrder, parse_day

DAYS = st.dates(date(1970, 1, 1), date(2060, 1, 1))
CLEAR = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y-%m-%dT09:30:00", "%d %B %Y", "%b %d, %Y", "%d-%b-%Y"]


@given(DAYS, st.sampled_from(CLEAR), st.sampled_from([None, *DateOrder]))
def test_a_clear_spelling_is_one_day_under_any_order(day, spelling, order):
    assert parse_day(day.strftime(spelling), order) == day.isoformat()


@given(DAYS, st.sampled_from("/.-"), st.sampled_from(["%Y", "%y"]), st.sampled_from(DateOrder))
def test_numbers_give_the_day_or_are_called_ambiguous(day, mark, year, order):
    text = day.strftime(mark.join(["%d", "%m", year] if order == "dmy" else ["%m", "%d", year]))
    assert parse_day(text, order) == day.isoformat()
    if day.day <= 12 and day.day != day.month:
        with pytest.raises(MacegateError, match=f"ambiguous.*{day.day} {day:%B %Y}"):
            parse_day(text)
    else:
        assert parse_day(text) == day.isoformat()


@pytest.mark.parametrize(
    "text", ["", "2027", "March 2027", "3 March", "31/02/2027", "2027-13-01", "soon", "1/2/3"]
)
def test_a_missing_part_is_never_filled_in(text):
    with pytest.raises(MacegateError, match="not a date"):
        parse_day(text)


@given(st.lists(st.sampled_from([*"0139 -/.:T", "2027", "Mar", "pm", "٣"]), max_size=12))
def test_any_text_gives_a_day_or_a_line(parts):
    with contextlib.suppress(MacegateError):
        day = parse_day("".join(parts))
        assert parse_day(day) == day
