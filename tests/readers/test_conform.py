from datetime import datetime, time
from decimal import Decimal

import numpy as np
import pytest

from potka.services.errors import InputError
from potka.services.readers.items import Column
from potka.services.readers.series.conform import conform, require, series_from_rows

WANT = (
    Column("time", "time"),
    Column("wind", "direction", compass="hr"),
    Column("speed", "number"),
    Column("site", "category", attribute=True),
)


def test_the_models_types_hold_over_one_days_data(dataset):
    [day] = dataset("id;SITE;extra;Speed;wind;time\na;01;x;;S;06:00\na;01;y;;S;09:00\n")
    series = conform(day, WANT)
    assert series.columns == WANT
    assert series.rows == (("06:00", 0, None, "01"), ("09:00", 0, None, "01"))
    assert conform(series, WANT) is series


@pytest.mark.parametrize(("first", "second"), [("S", "SW"), ("180", "225")])
def test_data_that_settles_its_own_compass_keeps_it(dataset, first, second):
    [day] = dataset(f"id,step,wind\na,1,{first}\na,2,{second}\n")
    assert conform(day, WANT[1:2]).rows == ((180,), (225,))


def test_what_does_not_fit_is_named(dataset):
    [day] = dataset("id,speed\na,fast\n")
    with pytest.raises(InputError, match="the data lacks: 'time', 'wind', 'site'"):
        require(day.columns, WANT)
    with pytest.raises(InputError, match=r"Series 'a' .*'speed', 'fast' is not a number"):
        conform(day, WANT[2:3])


def test_python_rows_equal_a_files(dataset):
    data = "id,time,wind,speed,site\na,2026-12-31 06:00,S,0.1,7\na,2026-12-31 09:00,JZ,,7\n"
    rows = [
        {"Time": "31.12.2026. 09:00", "wind": "JZ", "speed": float("nan"), "site": Decimal(7)},
        {"time": datetime(2026, 12, 31, 6), "wind": "S", "speed": np.float32(0.1), "site": 7},
    ]
    assert series_from_rows("a", rows, WANT) == conform(dataset(data)[0], WANT)


def test_python_rows_that_do_not_fit():
    with pytest.raises(InputError, match="from 1 to 10,000 rows"):
        series_from_rows("a", [], WANT)
    with pytest.raises(InputError, match="lacks: 'wind'"):
        series_from_rows("a", [{"time": time(6)}], WANT[:2])
    with pytest.raises(InputError, match="'inf' is not a number"):
        series_from_rows("a", [{"speed": float("inf")}], WANT[2:3])
