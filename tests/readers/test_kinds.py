"""How a column's kind and notation are decided, and what its cells then mean."""

from datetime import datetime

import pytest
from dateutil import parser
from hypothesis import given
from hypothesis import strategies as st

from potka.services.errors import InputError
from potka.services.languages.compass import POINTS
from potka.services.readers.cells import ColumnFormat
from potka.services.readers.diagnostics import ReadError
from potka.services.readers.items import Column
from potka.services.readers.series.directions import read_direction
from potka.services.readers.series.numbers import read_number
from potka.services.readers.series.times import read_time

EVE = "2026-12-31T06:00:00"


@pytest.fixture
def read(dataset):
    """The column and the values that cells set apart by bars give, each in a series of its own."""

    def read(name, cells, delimiter=";", texts="id,text\n0,A text.", **options):
        rows = [f'{n}{delimiter}"{cell}"\n' for n, cell in enumerate(cells.split("|"))]
        series = dataset(f"id{delimiter}{name}\n" + "".join(rows), texts, **options)
        return series[0].columns[0], [one.rows[0][0] for one in series]

    return read


@pytest.mark.parametrize(
    ("name", "cells", "kind", "values"),
    [
        ("x", "08|−3|1e2|NA|n/a|-|", "number", [8, -3, 100, None, None, None, None]),
        ("x", "12,5|1.234|1.234,5|1 000", "number", [12.5, 1234, 1234.5, 1000]),
        ("x", "12.5|1,234|1.234", "number", [12.5, 1234, 1.234]),
        ("x", "12 kt|14kt|3", "number", [12, 14, 3]),
        ("x", "-99.9|-120|80", "number", [-99.9, -120, 80]),
        ("x", "007|120", "category", ["007", "120"]),
        ("x", "low|None|5|NA", "category", ["low", "None", "5", None]),
        ("x", "|NA", "category", [None, None]),
        ("x", "SW|s|VRB|calm", "direction", [225, 180, "VRB", None]),
        ("x", "SI|S|JZ", "direction", [45, 0, 225]),
        ("x", "NE|NE", "category", ["NE", "NE"]),
        ("x", "Y|N|N", "category", ["Y", "N", "N"]),
        ("x", "TRUE|False", "category", ["true", "false"]),
        ("x", "S|M|L", "category", ["S", "M", "L"]),
        ("x", "SW-W|NE|N", "category", ["SW-W", "NE", "N"]),
        ("region", "North|South", "category", ["North", "South"]),
        ("windDir", "north-east|South", "direction", [45, 180]),
        ("smjer vjetra", "sjeveroistok|S", "direction", [45, 0]),
        ("wind_direction", "360|045|22,5°|VRB", "direction", [0, 45, 22.5, "VRB"]),
        ("x", "360|45", "number", [360, 45]),
        ("x", "31/12/2026 6:00|01/02/2027 6:00", "time", [EVE, "2027-02-01T06:00:00"]),
        ("x", "12/31/26 6:00 AM|1/2/27 6:00 PM", "time", [EVE, "2027-01-02T18:00:00"]),
        ("x", "31 Dec 2026 06:00|31. prosinca 2026. u 6:00", "time", [EVE, EVE]),
        ("x", "6:00|24:00|9 pm", "time", ["06:00", "00:00", "21:00"]),
        ("hour", "6|21", "time", ["06:00", "21:00"]),
        ("time", "0600|2100", "time", ["06:00", "21:00"]),
        ("time", "2026123106", "time", [EVE]),
        ("timestamp", "1798696800|1798696800000", "time", [EVE + "+00:00"] * 2),
        ("time", "12,5|13", "number", [12.5, 13]),
    ],
)
def test_what_is_inferred(read, name, cells, kind, values):
    column, found = read(name, cells)
    assert (column.kind, found) == (kind, values)


@pytest.mark.parametrize(
    ("name", "cells", "message", "options", "values"),
    [
        ("x", "1,234|5", "line 2: .*--decimal", {"decimal": ","}, [1.234, 5]),
        ("x", "1.234|5", "line 2: .*--decimal", {"decimal": ","}, [1234, 5]),
        ("x", "03/04/2026", "--date-order", {"date_order": "mdy"}, ["2026-03-04T00:00:00"]),
        ("x", "S|S", "x=direction:en", {"types": {"X": "direction:hr"}}, [0, 0]),
        ("x", "-999|5", "line 2: .*--missing=-999", {"missing": ("-999",)}, [None, 5]),
        ("x", "-999|5", "x=number", {"types": {"x": "number"}}, [-999, 5]),
        ("x", "1|2|2b", "line 4: .*x=category", {"types": {"x": "category"}}, ["1", "2", "2b"]),
        ("dir", "90|990", "from 0 to 360", {"types": {"dir": "number"}}, [90, 990]),
        ("time", "46387,25", "spreadsheet's dates", {"types": {"time": "time"}}, [EVE]),
    ],
)
def test_what_is_ambiguous_needs_an_option(read, name, cells, message, options, values):
    with pytest.raises(InputError, match=message):
        read(name, cells)
    assert read(name, cells, **options)[1] == values


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ("NW|NE|N|JZ", {}, "line 5: .*'JZ' is not an English compass point"),
        ("10 kt|12 kt|5 m/s|7 km/h", {}, "line 4: .*is not in kt"),
        ("13/01/2026|14/01/2026|01/15/2026", {}, "line 4: .*--date-order dmy"),
        ("2026-02-28|2026-03-01|2026-02-30", {}, "line 4: .*is not a date"),
        ("2026-03-29 02:30", {"timezone": "Europe/Zagreb"}, "skipped by the clocks"),
    ],
)
def test_a_cell_that_breaks_its_columns_rule(read, cells, options, message):
    with pytest.raises(InputError, match=message):
        read("x", cells, **options)


def test_three_decimals_between_commas_are_decimals(read):
    assert read("x", "1.234|12.500", delimiter=",")[1] == [1.234, 12.5]


def test_another_column_settles_the_decimal_mark(dataset):
    assert dataset("id;x;y\na;1,234;0,5\n")[0].rows == ((1.234, 0.5),)


def test_compasses_are_decided_per_column(dataset):
    [series] = dataset("id,step,sea,land,x\na,1,S,S,90\na,2,SW,JZ,0\n", types={"x": "direction"})
    assert series.rows == ((1, 180, 0, 90), (2, 225, 225, 0))
    assert [column.compass for column in series.columns[1:]] == ["en", "hr", "degrees"]


def test_with_no_texts_an_unsettled_compass_is_left_to_the_model(read, notes):
    assert read("x", "S|VRB", texts=()) == (Column("x", "category"), ["S", "VRB"])
    assert "a model reads it" in notes[0]


@pytest.mark.parametrize("compass", POINTS)
def test_every_point(compass):
    assert [read_direction(name, compass) for name in POINTS[compass]] == [
        22.5 * n for n in range(16)
    ]
    assert read_direction("-".join(POINTS[compass][1::14]), compass) == 0


@given(st.decimals(-(10**9), 10**9, places=3), st.sampled_from([",.", ".,", " ,", "'."]))
def test_a_number_comes_back_from_any_locale(number, marks):
    written = f"{number:,}".translate(str.maketrans(",.", marks))
    assert read_number(written, marks[1]) == float(number)


@given(
    st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%dT%H:%M-03:30", "%m/%d/%Y %I:%M %p", "%a, %d %b %Y %H:%M:%S +0100"]),
)
def test_times_agree_with_dateutil(moment, form):
    written = moment.strftime(form)
    assert read_time(written, ["mdy"]).isoformat() == parser.parse(written).isoformat()


@given(
    st.text("0123456789 .,:/-+eTZpmDec²٣", max_size=24),
    st.sampled_from(["time", "number", "direction"]),
)
def test_any_cell_is_read_or_refused(cell, kind):
    try:
        value = ColumnFormat(Column("x", kind, compass="degrees")).read(cell)
    except ReadError as error:
        assert "column 'x'" in str(error)
    else:
        assert value is None or isinstance(value, str if kind == "time" else float)
