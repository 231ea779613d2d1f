"""Gap codes, scales, and numbers that are written with something beside their digits."""

import pytest

from potka.services.errors import InputError
from potka.services.readers.items import Column
from potka.services.readers.series.conform import conform
from potka.services.readers.series.samples import SAMPLED
from potka.services.readers.settings import SeriesOptions

CODED = "id,step,speed,humidity,gust\na,1,6.5,96.0,11.00\na,2,99.0,99.0,99.00\n"


@pytest.fixture
def read(dataset):
    """The values of one series, whose steps have the cells that bars set apart."""

    def read(cells, name="x", **options):
        rows = [f'a,{step},"{cell}"\n' for step, cell in enumerate(cells.split("|"))]
        [series] = dataset(f"id,step,{name}\n" + "".join(rows), **options)
        return [row[1] for row in series.rows]

    return read


@pytest.mark.parametrize(
    ("code", "others"),
    [
        ("999.9", "11|13"),
        ("9999.9", "1012.4|1011.8"),
        ("99.0", "6.5|7.5"),
        ("-99", "8.1|-20"),
        ("-9900", "16000|14000"),
        ("-9999", "-60|4"),
        ("32767", "5|8"),
        ("-999.25", "5|8"),
        ("9.96921e36", "5|8"),
        ("999", "|".join(map(str, range(10, 360, 30)))),
    ],
)
def test_a_code_far_from_its_column_is_refused(read, code, others):
    with pytest.raises(InputError, match=f"line 2: .*{code} may stand for a gap.*--missing x="):
        read(f"{code}|{others}")
    rest = list(map(float, others.split("|")))
    assert read(f"{code}|{others}", missing=[f"x={code}"]) == [None, *rest]
    assert read(f"{code}|{others}", types={"x": "number"}) == [float(code), *rest]


@pytest.mark.parametrize(
    "cells",
    ["850|999|1200", "120|450|999", "49|129|999", "7500|9999", "999", "0|10|99", "1012|999.9"],
)
def test_a_number_among_its_like_is_no_gap(read, cells):
    assert read(cells) == list(map(float, cells.split("|")))


def test_a_code_is_compared_with_the_rows_beyond_the_sample(dataset):
    values = [*(n / 10 for n in range(SAMPLED + 600)), 9999, 12000]
    data = "id,step,x\n" + "".join(f"a,{n},{value}\n" for n, value in enumerate(values))
    assert dataset(data)[0].rows[-2][1] == 9999


def test_every_code_of_a_row_is_named(dataset):
    with pytest.raises(InputError, match=r"(?s)'speed', 99\.0 .*'gust', 99\.00 "):
        dataset(CODED.replace("11.00", "11.50"))


def test_missing_matches_by_value_in_all_columns_or_in_one(dataset, notes):
    assert dataset(CODED, missing=["speed=99", "GUST=99,0"])[0].rows[1] == (2, None, 99, None)
    assert notes == []
    assert dataset(CODED, missing=["99", "-1"])[0].rows[1] == (2, None, None, None)
    assert "'speed', 'humidity', 'gust'" in notes[0]
    assert notes[1] == "--missing '-1' matches no cell."
    with pytest.raises(InputError, match="--missing names 'sped'"):
        dataset(CODED, missing=["sped=99"])


def test_codes_and_scales_hold_when_a_model_reads_the_cells_again(dataset):
    data = "id,step,wind\na,1,18\na,2,99\na,3,0.3\n"
    [series] = dataset(data, missing=["wind=99"], scale={"wind": 10})
    assert conform(series, [Column("wind", "direction")]).rows == ((180,), (None,), (3,))


def test_a_category_that_a_model_reads_as_numbers_is_checked_for_codes(dataset):
    [series] = dataset("id,step,x\na,1,5\na,2,-999\n", types={"x": "category"})
    with pytest.raises(InputError, match="-999 may stand for a gap"):
        conform(series, [Column("x", "number")])


def test_options_that_an_earlier_release_stored_still_open(dataset):
    stored = {"missing": ["-999", "="], "time_column": "step", "types": {}, "columns": []}
    options = dict(SeriesOptions.model_validate(stored))
    assert dataset("id,step,x\na,2,-999\na,1,=\n", **options)[0].rows == ((1, None), (2, None))


@pytest.mark.parametrize(
    ("name", "cells", "factor", "degrees"),
    [
        ("Wind Dir (10s deg)", "10|20", 10, [100, 200]),
        ("dd", "18|27|36", 10, [180, 270, 0]),
        ("dd", "18|27|36", 1, [18, 27, 36]),
        ("direction_rad", "1|2", 57.3, [57.3, 114.6]),
    ],
)
def test_directions_that_may_not_be_degrees_need_a_scale(read, name, cells, factor, degrees):
    with pytest.raises(InputError, match=r"may not be degrees\. Pass --scale"):
        read(cells, name)
    assert read(cells, name, scale={name: factor}) == degrees


def test_a_scale_is_for_numbers(read):
    assert read("3|084", scale={"x": 0.1}) == [0.3, 8.4]
    with pytest.raises(InputError, match="--scale names 'x', which does not hold numbers"):
        read("low|high", scale={"x": 10})


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("x", "0.10 in|0.25 in", [0.1, 0.25]),
        ("x", "12 čv|18čv|3", [12, 18, 3]),
        ("x", "5 µg/m³|7 µg/m³", [5, 7]),
        ("x", "008|110", [8, 110]),
        ("x", "(120.50)|$(8.00)|4.5-|45.25", [-120.5, -8, -4.5, 45.25]),
        ("x", "007|007", ["007", "007"]),
        ("x", "1st|2nd", ["1st", "2nd"]),
        ("x", "+0084,1|-0015,1", ["+0084,1", "-0015,1"]),
        ("weather_code", "045|061", ["045", "061"]),
        ("Wind Dir Flag", "E|S", ["E", "S"]),
        ("direction", "10|20|30", [10, 20, 30]),
    ],
)
def test_what_is_a_number_in_a_series(read, name, cells, values):
    assert read(cells, name) == values


def test_in_records_a_number_before_an_unknown_word_needs_its_type(dataset):
    data = "id,drive\na,320 gb\nb,500 gb\n"
    assert dataset(data)[0].rows == (("320 gb",),)
    assert dataset(data, types={"drive": "number"})[0].rows == ((320,),)


def test_a_table_has_one_decimal_mark(dataset):
    data = 'id,height,temp\na,12.5,"84,1"\n'
    with pytest.raises(InputError, match=r"'temp' holds '84,1'.*temp=number.*temp=category"):
        dataset(data)
    assert dataset(data, types={"temp": "number"})[0].rows == ((12.5, 84.1),)


@pytest.mark.parametrize("cells", ["5 NW|10 NW|15 NW", "10 miles|1 mile|5 miles"])
def test_numbers_before_a_word_that_is_not_their_one_unit_are_a_category(read, cells):
    assert read(cells) == cells.split("|")


def test_a_gap_code_among_ratings_is_refused(dataset, documents, write):
    table = "id,text,rating\na,It blew.,{}\nb,It rained.,-99\nc,It snowed.,5\n"
    message = "line 3: the rating -99 seems to stand for a gap"
    with pytest.raises(InputError, match=message):
        documents(write("rated.csv", table.format(4)))
    with pytest.raises(InputError, match=message):
        dataset("id,x\na,1\nb,2\nc,3\n", table.format(4))
    with pytest.raises(InputError, match=message):
        dataset(table.format(4))
    assert documents(write("votes.csv", table.format(1500)))[1].rating == -99
