import pytest
from hypothesis import given
from hypothesis import strategies as st

from potka.services import languages
from potka.services.errors import InputError
from potka.services.generation.analysis.facts import name, parse
from potka.services.generation.analysis.tables import FactTable
from potka.services.readers.items import Column, Series

from .tables import TIME, numbers

SERIES = Series(
    "day",
    (TIME, *numbers("speed", "rain mm"), Column("colours", "list")),
    (("06:00", 10.0, 0.1, "red, blue"), ("12:00", 30.0, 0.2, None), ("18:00", 20.0, None, None)),
)
EXPRESSIONS = st.recursive(
    st.sampled_from(["speed", "`rain mm`", "2", "-0.5"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from(["+", "-", "*", "/", "<"]), inner)
        | st.builds("{}({})".format, st.sampled_from(["max", "abs", "sum", "round"]), inner)
    ),
)


def values(text):
    return list(FactTable(SERIES, languages.get("en"), range(3)).values(parse(text)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("speed == max(speed)", [False, True, False]),
        ("sum(`rain mm`) == 0.3", [True] * 3),
        ("max(speed, hour(time) > 12)", [20] * 3),
        ("15 <= speed < 30", [False, False, True]),
        ("rank(speed)", [3, 1, 2]),
        ("step(speed)", [None, 20, -10]),
        ("'red' in colours", [True] * 3),
        ("`rain mm` > 0", [True, True, None]),
        ("speed / 0", [None] * 3),
    ],
)
def test_an_expression_has_a_value_at_each_row(text, expected):
    assert values(text) == expected


@given(EXPRESSIONS)
def test_a_fact_prints_as_text_that_means_the_same(text):
    assert parse(parse(text).text) is parse(text)


@given(st.text(min_size=1, max_size=8))
def test_any_column_can_be_named(column):
    assert parse(f"max({name(column)})").columns == (column,)


@pytest.mark.parametrize(
    "text", ["open('x')", "speed.real", "speed[0]", "2 ** 9999", "lambda: 1", "(" * 900, ""]
)
def test_nothing_outside_the_language_is_accepted(text):
    with pytest.raises(InputError):
        parse(text)
