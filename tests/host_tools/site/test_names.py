import contextlib
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.errors import MacegateError
from host_tools.site.names import clean_name, name_key


def test_one_name_however_it_was_typed():
    assert name_key(unicodedata.normalize("NFD", " zoË\u00a0 Adams\n")) == name_key("Zoë Adams")


@pytest.mark.parametrize("name", ["", "  ", "a\x1b[2J", "\udcff", "x" * 101])
def test_what_is_not_a_name_is_refused(name):
    with pytest.raises(MacegateError):
        clean_name(name)


@given(st.text())
def test_cleaning_twice_changes_nothing(name):
    with contextlib.suppress(MacegateError):
        name = clean_name(name)
        assert clean_name(name) == name
