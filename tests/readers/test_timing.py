"""Periods, and times that are written in several columns or under unusual names."""

import pytest

from potka.services.errors import InputError
from potka.services.readers.items import Column
from potka.services.readers.series.conform import conform


def newest_first(names, newer, older):
    return f"id,x,{names}\na,2,{newer}\na,1,{older}\n"


@pytest.mark.parametrize(
    ("names", "newer", "older", "start"),
    [
        ("month", "2026-01", "2025-12", "2025-12-01T00"),
        ("when", "Jan 2026", "Dec 2025", "2025-12-01T00"),
        ("when", "2026M01", "2025M12", "2025-12-01T00"),
        ("date", "01/2026", "12/2025", "2025-12-01T00"),
        ("month", "Jan-26", "Dec-25", "2025-12-01T00"),
        ("month", "202601", "202512", "2025-12-01T00"),
        ("mjesec", "siječanj 2026.", "prosinac 2025.", "2025-12-01T00"),
        ("period", "Q1 2026", "2025-Q4", "2025-10-01T00"),
        ("week", "2026-W02", "2025-W52", "2025-12-22T00"),
        ("season", "2012-13", "2011-12", "2011-01-01T00"),
        ("Fiscal Year", "2026", "2025", "2025-01-01T00"),
        ("obs", "2026050412", "2026050409", "2026-05-04T09"),
        ("ts", "1773478800", "1773468000", "2026-03-14T06"),
        ("year,month", "2026,Jan", "2025,Dec", "2025-12-01T00"),
        ("year,quarter", "2026,1", "2025,4", "2025-10-01T00"),
        ("YEAR,DOY", "2026,60", "2026,59", "2026-02-28T00"),
        ("day,month,year", "1,2,2026", "31,1,2026", "2026-01-31T00"),
        ("year,month,day,hour", "2026,5,5,0", "2026,5,4,12", "2026-05-04T12"),
        ("year,month,day,hour", "2026,5,4,600", "2026,5,4,30", "2026-05-04T00:30"),
        ("YY,MM,DD,hh,mm", "26,05,04,07,00", "26,05,04,06,50", "2026-05-04T06:50"),
        ("date,hour,minute", "2026-05-04,6,30", "2026-05-04,6,5", "2026-05-04T06:05"),
        ("Date (UTC),Time (UTC)", "2026-05-05,06:00", "2026-05-04,18:00", "2026-05-04T18"),
        ("Date/Time,Time", "2026-05-05 06:00,06:00", "2026-05-04 18:00,18:00", "2026-05-04T18"),
    ],
)
def test_rows_are_put_oldest_first(dataset, names, newer, older, start):
    [series] = dataset(newest_first(names, newer, older))
    assert [row[0] for row in series.rows] == [1, 2]
    assert series.rows[0][1].startswith(start)


@pytest.mark.parametrize(
    ("name", "newer", "older", "first"),
    [
        ("report_year", "2026", "2025", "2025-01-01T00:00:00"),
        ("month", "March", "February", 2),
        ("quarter", "Q3", "Q2", 2),
        ("week", "Week 3", "Week 2", 2),
        ("period", "3", "2", 2),
        ("forecast_hour", "12", "6", 6),
    ],
)
def test_rows_that_may_run_backwards_need_an_option(dataset, name, newer, older, first):
    data = newest_first(name, newer, older)
    with pytest.raises(InputError, match=f"'{name}', the rows run from the newest.*--time"):
        dataset(data)
    assert dataset(data, time_column=name)[0].rows[0] == (1, first)
    assert dataset(data, types={name: "category"})[0].rows[0] == (2, newer)


@pytest.mark.parametrize(
    ("newer", "older"),
    [
        ("Mon", "Sun"),
        ("srijeda", "utorak"),
        ("Jan 2", "Dec 30"),
        ("3 Mar", "2 Mar"),
        ("1.4.", "9.3."),
    ],
)
def test_days_with_no_year_may_not_run_backwards(dataset, newer, older):
    with pytest.raises(InputError, match="Put the oldest first"):
        dataset(newest_first("day", newer, older))
    assert dataset(newest_first("day", older, newer))[0].rows == ((2, older), (1, newer))


@pytest.mark.parametrize(
    ("data", "rows"),
    [
        ("id,month\na,11\na,12\na,1\n", ((11,), (12,), (1,))),
        ("id,year,month\na,2026,3\nb,2025,4\n", ((2026, 3),)),
        ("id,quarter\na,Q1 2026\nb,Q4 2025\n", (("Q1 2026",),)),
        ("id,date,time\na,2026-05-04,125\n", (("2026-05-04T00:00:00", 125),)),
        (
            "id,date,peak_time\na,2026-05-04,14:00\na,2026-05-05,11:00\n",
            (("2026-05-04T00:00:00", "14:00"), ("2026-05-05T00:00:00", "11:00")),
        ),
        ("id,day\na,Monday\na,Friday\n", (("Monday",), ("Friday",))),
        ("film,year\nA,2026\nB,2025\n", (("A", 2026),)),
        ("id,x,year\na,1,1995\na,2,1990\na,3,1995\n", ((1, 1995), (2, 1990), (3, 1995))),
    ],
)
def test_times_that_order_nothing_stay_as_they_are(dataset, data, rows):
    assert dataset(data)[0].rows == rows


@pytest.mark.parametrize(
    ("names", "day", "time"),
    [
        ("year,month,day,hour", "2026,5,{},{}", None),
        ("a,b,c,d", "2026,5,{},{}", "a,b,c,d"),
        ("Date (local),Time (local)", "2026-05-0{},{}:00", None),
        ("Date (local),Time (local)", "2026-05-0{},{}:00", "Time (local)"),
        ("when,clock", "2026050{},{}", "clock, when"),
        ("Date/Time,Time", "2026-05-0{0} {1}:00,{1}:00", None),
    ],
)
def test_a_window_cuts_a_time_of_several_columns(dataset, names, day, time):
    rows = "".join(f"{d * h},{day.format(d, h)}\n" for d in (4, 5) for h in (18, 10))
    series = dataset(f"x,{names}\n{rows}", window="00:00+24h", time_column=time)
    assert {one.id: [row[0] for row in one.rows] for one in series} == {
        "2026-05-04": [40, 72],
        "2026-05-05": [50, 90],
    }


def test_parts_that_make_no_time_are_refused(dataset):
    with pytest.raises(InputError, match=r"line 2: .*'2026-02-30' is not a date"):
        dataset("year,month,day\n2026,2,30\n2026,2,1\n2026,2,2\n")
    with pytest.raises(InputError, match="--time cannot make a time of 'month', 'day'"):
        dataset("month,day,x\n2,3,1\n", time_column="month,day")


def test_a_dataset_keeps_its_way_with_the_parts_of_a_time(dataset):
    data = newest_first("year,month", "2026,1", "2025,12")
    joined = dataset(data)[0].columns
    assert dataset("id,x,year,month\nb,3,2026,2\n", known=joined)[0].rows == (
        (3, "2026-02-01T00:00:00"),
    )
    apart = [Column(name, "number") for name in ("x", "year", "month")]
    with pytest.raises(InputError, match="from the newest to the oldest"):
        dataset(data, known=apart)
    assert dataset(data, known=apart, time_column="year")[0].rows[0] == (1, 2025, 12)


def test_a_model_reads_one_period_as_the_time_that_it_learned(dataset):
    [series] = dataset("id,month\na,2026-03\n")
    assert conform(series, [Column("month", "time")]).rows == (("2026-03-01T00:00:00",),)
