import json
import random
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest

from potka.services.errors import InputError
from potka.services.readers import limits
from potka.services.readers.items import Column, Series

COLUMNS = (
    Column("time", "time"),
    Column("direction", "direction", compass="en"),
    Column("speed", "number"),
    Column("site", "category", attribute=True),
)
CLEAN = [
    Series(
        "007",
        COLUMNS,
        (
            ("2026-12-31T21:00:00", 180, 14.5, "Šibenik"),
            ("2027-01-01T00:00:00", "VRB", None, "Šibenik"),
        ),
        ("Jugo će oslabjeti.", "Slabi."),
    ),
    Series("008", COLUMNS, (("2027-01-02T06:00:00", 45, 1.125, "Pula"),), ("Bura.",)),
]
DATA = """id,time,direction,speed,site
007,2026-12-31 21:00,S,14.5,Šibenik
007,2027-01-01 00:00,VRB,,Šibenik
008,2027-01-02 06:00,NE,1.125,Pula
"""
TEXTS = "id,text\n007,Jugo će oslabjeti.\n008,Bura.\n007,Slabi.\n"
ROWS = [
    dict(zip(DATA.split()[0].split(","), row, strict=True))
    for row in [
        ("007", datetime(2026, 12, 31, 21), "S", 14.5, "Šibenik"),
        ("007", datetime(2027, 1, 1), "VRB", None, "Šibenik"),
        ("008", datetime(2027, 1, 2, 6), "NE", 1.125, "Pula"),
    ]
]


def column(series, name):
    place = [column.name for column in series.columns].index(name)
    return [row[place] for row in series.rows]


@pytest.mark.parametrize("packing", ["", ".gz"])
def test_every_format_gives_the_same_series(dataset, write, table_format, packing):
    texts = [{"id": one.id, "text": text} for one in CLEAN for text in one.texts]
    suffix = table_format + packing
    assert dataset(write(f"data.{suffix}", ROWS), write(f"texts.{suffix}", texts)) == CLEAN


def test_as_saved_in_croatia(dataset, write):
    data = """Vjetar, prosinac;;;;
;;;;
ID;time;direction;speed;site
007;1.1.2027. 0:00;VRB;NA;Šibenik
008;02.01.2027. 06:00;NE;1,125;Pula
;;;;
007;31.12.2026. 21:00;S;14,5;Šibenik
""".replace("\n", "\r\n")
    texts = write("texts.csv", TEXTS.replace(",", ";"), "cp1250")
    assert dataset(write("data.csv", data, "cp1250"), texts, encoding="cp1250") == CLEAN


def test_dates_apart_from_times_of_day(dataset):
    data = DATA.replace("time", "date,time").replace(" ", ",")
    assert dataset(data, TEXTS) == CLEAN
    hours = (
        data.replace("time", "hour").replace(":00", "").replace("2027-01-01,00", "2026-12-31,24")
    )
    assert [one.rows for one in dataset(hours, TEXTS)] == [one.rows for one in CLEAN]


def test_a_series_may_be_spread_over_a_folder_that_holds_its_texts(dataset, write):
    write("in/a.csv", [dict(reversed(ROWS[1].items()))])
    write("in/0.jsonl", [ROWS[0], ROWS[2], ROWS[0]])
    write("in/README.txt", "Not a table.")
    assert dataset(Path("in"), write("in/texts.csv", TEXTS)) == CLEAN


def test_files_with_other_columns_are_refused(dataset, write):
    files = [write("a.csv", "id,x,y\n1,2,3\n"), write("b.csv", "id,x\n2,4\n")]
    with pytest.raises(InputError, match=r"b.csv lacks 1 column .*'y'.*--columns"):
        dataset(files)
    assert [one.rows for one in dataset(files, columns=("x",))] == [((2,),), ((4,),)]


def test_series_as_nested_json(dataset, write):
    steps = [{k: v for k, v in row.items() if k != "id"} for row in ROWS]
    nested = [
        {"id": "007", "texts": CLEAN[0].texts, "steps": steps[:2]},
        {"id": "008", "texts": CLEAN[1].texts, "steps": steps[2:]},
    ]
    assert dataset(write("data.json", json.dumps(nested, default=str))) == CLEAN


@pytest.mark.parametrize("second", ["Up.,4", ","])
def test_texts_in_a_column(dataset, second):
    [series] = dataset(f"id,step,x,Text,rating\na,1,5,Up.,4\na,2,6,{second}\n")
    assert (series.rows, series.texts, series.ratings) == (((1, 5), (2, 6)), ("Up.",), (4,))


def test_texts_as_files_named_after_their_series(dataset, write):
    write("texts/008.txt", "Bura.\n")
    assert dataset(DATA, Path("texts"))[1] == CLEAN[1]


def test_records_with_no_ids_are_joined_by_content(dataset):
    first, second = dataset("name,stars,text\nA,3,Fair.\nB,5,Fine.\nA,3,So-so.\n")
    assert (first.rows, first.texts) == ((("A", 3),), ("Fair.", "So-so."))
    assert [one.id for one in dataset("name,stars\nB,5.0\n")] == [second.id]


def test_a_file_with_no_ids_is_one_series(dataset, write):
    monday = write("monday/wind.csv", "time,x\n06:00,1\n09:00,2\n")
    tuesday = write("tuesday/wind.csv", "time,x\n06:00,1\n09:00,3\n")
    [first], [second] = dataset(monday), dataset(tuesday)
    assert first.id != second.id
    assert [one.rows for one in dataset([monday, tuesday])] == [first.rows, second.rows]


def test_what_does_not_join_is_counted(dataset, notes):
    dataset(DATA, "id,forecast,rating\n007,Jugo.,1\n9,One.,\n9,Two.,\n")
    assert notes == [
        "Left out 2 texts with no series: '9'.",
        "Kept 1 series with no text: '008'.",
    ]
    with pytest.raises(InputError, match="texts are for '7', and the series are '007', '008'"):
        dataset(DATA, "id,text\n7,Jugo.\n")


def test_a_bad_row_takes_its_series_with_it(dataset, notes):
    data = DATA.replace("14.5", "1O") + "008,2027-01-02 09:00,NE,2,Pula\n"
    with pytest.raises(InputError, match=r"line 2: in column 'speed', '1O' .*speed=category"):
        dataset(data, TEXTS)
    assert [one.id for one in dataset(data, TEXTS, skip_bad=True)] == ["008"]
    assert "Left out 1 series with a bad row: '007'." in notes


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (DATA + "008,2027-01-02 06:00,NE,9,Pula\n", {}, "line 4 and .*line 5 differ.*--issued"),
        (DATA + "008,,NE,9,Pula\n", {}, "line 5 has no time"),
        (DATA + "008,09:00,NE,9,Pula\n", {}, "some of its times have a date"),
        (DATA + "008,2027-01-02 09:00Z,NE,9,Pula\n", {}, "--timezone"),
        (DATA + "Total,,,15.625,\n", {}, "line 5: looks like a row of totals"),
        (DATA + "008,2027-01-02 09:00,NE\n", {}, "line 5: has 3 cells"),
        (DATA, {"columns": ("sped",)}, "--columns names 'sped', but"),
        (DATA, {"types": {"sped": "number"}}, "--type names 'sped', but"),
        (DATA, {"time_column": "when"}, "--time names 'when', but"),
        (DATA, {"text_column": "words"}, "--text names 'words'"),
        (DATA, {"by": ("station",)}, "no column 'station'.*--by"),
        ("id,text\n1,Hi.\n", {}, "no columns beside"),
        ("id,x\n1,2\n", {"window": "06:00+24h"}, "--window needs a column of dates"),
    ],
    ids=range(13),
)
def test_a_refusal_names_the_cause(dataset, data, options, message):
    with pytest.raises(InputError, match=message):
        dataset(data, **options)


def test_a_series_past_the_limit_is_refused(dataset):
    data = "id,step\n" + "".join(f"a,{n}\n" for n in range(limits.SERIES_ROWS + 1))
    with pytest.raises(InputError, match="over 10,000 rows; cut it with --window"):
        dataset(data)


@pytest.mark.parametrize(
    ("written", "ordered"),
    [
        ("18 21 00 03", "18 21 00 03"),
        ("06 00", "06 00"),
        ("06 12 18 00 06", "06 12 18 00 06"),
        ("12 06 09", "06 09 12"),
        ("03 00 21 18", "18 21 00 03"),
    ],
)
def test_times_of_day_go_round_the_clock(dataset, written, ordered):
    [series] = dataset("id,time\n" + "".join(f"a,{hour}:00\n" for hour in written.split()))
    assert column(series, "time") == [f"{hour}:00" for hour in ordered.split()]


def test_a_whole_day_out_of_order_has_no_start(dataset):
    with pytest.raises(InputError, match="out of order and have no dates"):
        dataset("id,time\na,12:00\na,06:00\na,00:00\na,18:00\n")


def test_steps_order_the_rows_and_columns_keeps_them(dataset):
    [series] = dataset("id,x,y,step\na,1,0,10\na,2,0,9\n", columns=("X",))
    assert series.columns == (Column("x", "number"), Column("step", "step"))
    assert series.rows == ((2, 9), (1, 10))


def test_a_datasets_columns_hold_for_what_is_added(dataset):
    data = "site,SPEED,id,direction,time\n1,3,a,S,06:00\n2,4,a,S,09:00\n"
    [series] = dataset(data, known=COLUMNS)
    assert series.columns == (*COLUMNS[:3], replace(COLUMNS[3], attribute=False))
    assert series.rows == (("06:00", 180, 3, "1"), ("09:00", 180, 4, "2"))
    with pytest.raises(InputError, match="that this data lacks: 'gust'"):
        dataset(data, known=(*COLUMNS, Column("gust", "number")))
    with pytest.raises(InputError, match="that the dataset lacks: 'site'"):
        dataset(data, known=COLUMNS[:3])
    with pytest.raises(InputError, match="--type cannot change"):
        dataset(data, known=COLUMNS, types={"site": "number"})


CONTINUOUS = """station,time,x
Split,2026-12-31T04:00Z,1
Split,2026-12-31T05:00Z,2
Pula,2026-12-31T05:00Z,3
Split,2027-01-01T04:00Z,4
Split,2027-01-01T05:00Z,5
"""
DAILY = {"by": ("station",), "window": "06:00+24h", "timezone": "Europe/Zagreb"}


def test_a_continuous_table_is_cut_by_the_local_clock(dataset):
    texts = "Datum;Station;Prognoza\n31.12.2026.;Split;Jača.\n1.1.2027. 05:30;Split;Slabi.\n"
    series = dataset(CONTINUOUS, texts, **DAILY)
    assert [(one.id, column(one, "x"), one.texts) for one in series] == [
        ("Split 2026-12-30", [1], ()),
        ("Split 2026-12-31", [2, 4], ("Jača.",)),
        ("Pula 2026-12-31", [3], ()),
        ("Split 2027-01-01", [5], ("Slabi.",)),
    ]
    assert series[1].rows[0] == ("Split", "2026-12-31T06:00:00+01:00", 2)
    assert series[1].columns[0] == Column("station", "category", attribute=True)


def test_windows_may_overlap_or_leave_rows_out(dataset, notes):
    series = {one.id: one for one in dataset(CONTINUOUS, **DAILY | {"window": "06:00+2d"})}
    assert column(series["Split 2026-12-30"], "x") == [1, 2, 4]
    assert column(series["Split 2026-12-31"], "x") == [2, 4, 5]
    assert len(dataset(CONTINUOUS, **DAILY | {"window": "06:00+1h"})) == 3
    assert "Passed over 2 rows outside --window." in notes


def test_the_newest_run_wins(dataset):
    data = """run,time,x
31.12.2026. 00:00,31.12.2026. 09:00,2
30.12.2026. 12:00,31.12.2026. 06:00,1
30.12.2026. 12:00,31.12.2026. 09:00,9
"""
    [series] = dataset(data, window="06:00+24h", issued_column="run")
    assert series.rows == (("2026-12-31T06:00:00", 1), ("2026-12-31T09:00:00", 2))


def test_the_night_when_the_clocks_go_back(dataset):
    times = ["25 01", "25 02", "25 02", "25 05", "25 06"]
    data = "station,time,x\n" + "".join(f"A,2026-10-{t}:00,{x}\n" for x, t in enumerate(times))
    night, day = dataset(data, **DAILY)
    clocks = ["01:00:00+02:00", "02:00:00+02:00", "02:00:00+01:00", "05:00:00+01:00"]
    assert column(night, "time") == [f"2026-10-25T{clock}" for clock in clocks]
    assert day.id == "A 2026-10-25"


def test_the_morning_series_come_back_from_one_flat_table(dataset, write, corpora):
    folder = corpora / "sumtime-wind"
    whole = dataset(folder / "data.csv", folder / "texts.csv")
    mornings = {one.rows[0][0][:10]: one for one in whole if "T06" in one.rows[0][0]}
    names = [column.name for column in whole[0].columns]
    rows = [
        dict(zip(names, cells, strict=True)) for one in mornings.values() for cells in one.cells
    ]
    random.Random(0).shuffle(rows)
    texts = [{"date": day, "text": text} for day, one in mornings.items() for text in one.texts]
    again = dataset(write("flat.csv", rows), write("dated.csv", texts), window="06:00+24h")
    assert len(again) == 412
    assert {one.id: one for one in again} == {
        day: replace(one, id=day) for day, one in mornings.items()
    }


@pytest.mark.parametrize(
    ("prefix", "count", "kinds"),
    [
        ("sumtime-wind/", 892, "time direction number number number category"),
        ("sumtime-segments/", 483, "step category number number number number time"),
        ("e2e/train-", 547, "category " * 8),
    ],
)
def test_the_public_datasets(dataset, notes, corpora, prefix, count, kinds):
    series = dataset(corpora / f"{prefix}data.csv", corpora / f"{prefix}texts.csv")
    assert [column.kind for column in series[0].columns] == kinds.split()
    assert (len(series), notes) == (count, [])


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["PC, Xbox", "Xbox", "Switch, PC", "Xbox, Switch, PC", "PC"], "list"),
        (["Leeds, England", "York, England", "Cork, Ireland", "Sligo, Ireland"], "category"),
    ],
)
def test_cells_that_combine_the_same_members_are_lists(dataset, cells, kind):
    rows = "".join(f'{number},"{cell}"\n' for number, cell in enumerate(cells * 3))
    assert dataset(f"id,where\n{rows}")[0].columns == (Column("where", kind),)
