"""Tables as pandas, R, Spark, spreadsheets and data services lay them out."""

import json
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import parquet

from potka.services.errors import InputError
from potka.services.readers.items import Document

SIX, NINE = "2026-03-14T06:00:00", "2026-03-14T09:00:00"
WIND = [{"time": SIX, "speed": 8}, {"time": NINE, "speed": 12.5}]
ARRAYS = {"time": [SIX, NINE], "speed": [8, 12.5]}
LINES = f"{SIX},8\n{NINE},12.5\n"


def named(series):
    names = [column.name for column in series.columns]
    return [dict(zip(names, row, strict=True)) for row in series.rows]


def save_parquet(name, columns, metadata=None, schema=None):
    table = pa.table(columns, schema).replace_schema_metadata(metadata)
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(table, name)
    return Path(name)


@pytest.mark.parametrize(
    "shape",
    [
        {"speed": {SIX: 8, NINE: 12.5}},
        {SIX: {"speed": 8}, NINE: {"speed": 12.5}},
        {"0": WIND[0], "1": WIND[1]},
        {"columns": ["speed"], "index": [SIX, NINE], "data": [[8], [12.5]]},
        {"name": "speed", "index": [SIX, NINE], "data": [8, 12.5]},
        {
            "schema": {"primaryKey": ["index"], "pandas_version": "1.4.0"},
            "data": [{"index": SIX, "speed": 8}, {"index": NINE, "speed": 12.5}],
        },
        {"latitude": 43.5, "units": {"time": "iso8601"}, "hourly": ARRAYS},
        {"type": "Feature", "properties": {"steps": WIND}},
        [{"id": "a", "hourly": ARRAYS}],
        {"id": "a", **ARRAYS},
        [["time", "speed"], [SIX, 8], [NINE, 12.5]],
    ],
)
def test_a_series_in_json(dataset, write, shape):
    [series] = dataset(write("in.json", json.dumps(shape)))
    assert named(series) == WIND


def test_json_path_chooses_among_tables(dataset, write):
    shape = {"zone": "UTC", "data": {"hourly": ARRAYS, "daily": {"time": [SIX], "rain": [1]}}}
    path = write("in.json", json.dumps(shape))
    with pytest.raises(InputError, match=r"'data\.hourly', 'data\.daily'.*--json-path"):
        dataset(path)
    assert named(dataset(path, json_path="data.hourly")[0]) == WIND
    with pytest.raises(InputError, match=r"no key 'weekly' .*only 'hourly', 'daily'"):
        dataset(path, json_path="data.weekly")


def test_inner_objects_are_columns_and_an_array_is_named(dataset, write):
    path = write("in.jsonl", [{"id": "a", "wind": {"speed": 8}, "tags": [1, 2]}])
    with pytest.raises(InputError, match=r"column 'tags' holds .*--columns"):
        dataset(path)
    assert named(dataset(path, columns=["wind.speed"])[0]) == [{"wind.speed": 8}]


def test_arrays_of_values_need_names(dataset, write):
    with pytest.raises(InputError, match=r"item 1: .* no names for its values"):
        dataset(write("in.json", "[[1, 2], [3, 4]]"))


@pytest.mark.parametrize("indent", [0, 2])
@pytest.mark.parametrize("shape", [[{"text": "Hi."}], {"text": "Hi."}])
def test_json_lines_that_are_one_value_are_named_so(documents, write, shape, indent):
    with pytest.raises(InputError, match=r"1 fault:\n.*not JSON Lines; name it \.json"):
        documents(write("in.jsonl", json.dumps(shape, indent=indent)))


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (",speed\n" + LINES, {}),
        (f'"time"\t"speed"\n"1"\t"{SIX}"\t8\n"2"\t"{NINE}"\t12.5\n', {}),
        (f'"speed"\n"{SIX}",8\n"{NINE}",12.5\n', {"delimiter": ","}),
        ("lat,lon,height,zone\n43.5,16.4,12,GMT\n\ntime,speed\n" + LINES, {}),
        ("lat,lon\n43.5,16.4\n\ntime,speed\n" + LINES, {}),
        ('# A "note\n' * 80 + "time,speed\n" + LINES, {"header_line": 81}),
    ],
)
def test_a_series_in_delimited_text(dataset, content, options):
    [series] = dataset(content, **options)
    assert named(series) == WIND


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        ("time,speed\nUTC,m/s\n" + LINES, "line 2: .*'m/s'.*--data-line 3", {"data_line": 3}),
        ("time,speed\nUTC,m/s\n,mean\n" + LINES, "--data-line 4", {"skip_bad": True}),
        (
            "id,lat,lon\n7,43,16\ntime,speed\n" + LINES,
            "line 3: .*--header-line",
            {"header_line": 3},
        ),
        (
            f"time,speed\n{LINES}\ndate,rain\n2026-05-04,1\n",
            "line 5: .*another",
            {"header_line": 1},
        ),
        ("time   speed\n" + LINES.replace(",", "  "), '--delimiter " "', {"delimiter": " "}),
    ],
)
def test_a_layout_that_needs_an_option(dataset, content, message, options):
    with pytest.raises(InputError, match=message):
        dataset(content)
    assert named(dataset(content, **options)[0]) == WIND


def test_a_cell_too_many_after_commas_is_not_taken_for_a_row_name(dataset):
    with pytest.raises(InputError, match=r"has 3 cells .*if the rows begin with their names"):
        dataset("id,x\n1,2,5\n2,3,5\n")


def test_one_column_may_hold_spaces(dataset):
    assert dataset("full name\nAna Horvat\nIvo Babić\n")[0].rows == (("Ana Horvat",),)


def test_columns_with_one_name_are_numbered(dataset, documents, write):
    data = "id,kind,x,kind,T,t\na,p,1,q,2,3\n"
    assert named(dataset(data, columns=["x", "kind#2", "t"])[0]) == [
        {"x": 1, "kind#2": "q", "t#2": 3}
    ]
    with pytest.raises(InputError, match="--columns names 'kind', but"):
        dataset(data, columns=["kind"])
    with pytest.raises(InputError, match="choose 'id#1' or 'id#2' with --id"):
        documents(write("in.csv", "id,id,text\n1,2,Hi.\n"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.csv", f",,speed\na,{SIX},8\na,{NINE},12.5\nb,{SIX},1\n"),
        (
            "in.json",
            json.dumps(
                {
                    "speed": {
                        f"('{id}', Timestamp('{time}'))": speed
                        for id, time, speed in [("a", SIX, 8), ("a", NINE, 12.5), ("b", SIX, 1)]
                    }
                }
            ),
        ),
    ],
)
def test_a_multiindex_gives_ids_and_times(dataset, write, name, content):
    first, second = dataset(write(name, content))
    assert (first.id, named(first), second.id) == ("a", WIND, "b")


def test_an_index_of_labels_gives_ids_and_one_of_row_numbers_is_dropped(documents, write, notes):
    assert documents(write("in.csv", ",text\nq,Hi.\n")) == [Document("q", "Hi.")]
    filtered = write("in.csv", ",text\n7,Hi.\n")
    assert documents(filtered) == documents(write("plain.csv", "text\nHi.\n"))
    assert "--id index" in notes[0]
    assert documents(filtered, id_column="index") == [Document("7", "Hi.")]


def test_the_index_of_a_parquet_file(dataset):
    times = list(map(datetime.fromisoformat, (SIX, NINE)))
    path = save_parquet("in.parquet", {"speed": [8, 12.5], "__index_level_0__": times})
    assert named(dataset(path)[0]) == WIND


@pytest.mark.parametrize(("name", "start", "step"), [("step", 0, 1), (None, 6, -3)])
def test_a_range_index_is_in_the_metadata(dataset, name, start, step):
    index = {"kind": "range", "name": name, "start": start, "stop": start + 3 * step, "step": step}
    about = {"pandas": json.dumps({"index_columns": [index]})}
    [series] = dataset(save_parquet("in.parquet", {"x": [5, 5, 7]}, about))
    assert series.rows == tuple(sorted((start + n * step, x) for n, x in enumerate([5, 5, 7])))


def test_a_period_index_is_a_count_since_1970(dataset):
    about = {"ARROW:extension:name": "pandas.period", "ARROW:extension:metadata": '{"freq": "M"}'}
    schema = pa.schema([pa.field("__index_level_0__", pa.int64(), metadata=about)])
    path = save_parquet("in.parquet", {"__index_level_0__": [672, 671]}, schema=schema)
    assert dataset(path)[0].rows == (("2025-12-01T00:00:00",), ("2026-01-01T00:00:00",))


def test_nanoseconds_in_parquet(dataset):
    leads = pa.array([3 * 3600 * 10**9 + 1], pa.duration("ns"))
    clocks = pa.array([6 * 3600 * 10**9 + 1], pa.time64("ns"))
    assert dataset(save_parquet("in.parquet", {"x": leads, "t": clocks}))[0].rows == ((3, "06:00"),)


def test_partition_folders_are_columns(dataset):
    save_parquet("in/id=Mali%20Lo%C5%A1inj/run=__HIVE_DEFAULT_PARTITION__/0.parquet", ARRAYS)
    save_parquet("in/id=Pula/run=2/0.parquet", ARRAYS)
    assert [(one.id, one.rows[0]) for one in dataset(Path("in"))] == [
        ("Mali Lošinj", (SIX, 8, None)),
        ("Pula", (SIX, 8, 2)),
    ]


@pytest.mark.parametrize(("suffix", "zone"), [("xls", ""), ("xlsb", ""), ("ods", "+00:00")])
def test_the_other_workbooks(dataset, suffix, zone):
    [series] = dataset(Path(__file__).with_name("workbooks") / f"wind.{suffix}")
    assert (series.id, series.rows) == ("007", ((SIX + zone, 8), (NINE + zone, 12.5)))
    assert series.texts == ("Jugo će jačati.", "Kiša.")


def test_stray_quotes_swallow_no_rows(documents, write):
    content = 'id,text\nr1,"It opens.\nr2,It goes on.\nr3,It ends."\n'
    texts = [one.text for one in documents(write("in.tsv", content.replace(",", "\t")))]
    assert texts == ['"It opens.', "It goes on.", 'It ends."']
    with pytest.raises(InputError, match=r"line 2: .*runs on to line 4"):
        documents(write("in.csv", content))
    indented = write("in.tsv", 'id\ttext\nr1\t"It opens.\n\tIt ends."\n')
    assert documents(indented) == [Document("r1", "It opens.\n\tIt ends.")]
    prose = write("in.csv", 'id,text\nr1,"It opens.\nWell, it ends."\n')
    assert documents(prose) == [Document("r1", "It opens.\nWell, it ends.")]


def test_the_index_of_every_other_record_is_no_step(dataset):
    series = dataset(",id,x\n0,a,1\n2,b,2\n4,c,3\n")
    assert [one.rows for one in series] == [((1,),), ((2,),), ((3,),)]


def test_two_lists_of_words_are_no_steps(dataset, write):
    games = write("games.jsonl", [{"id": "a", "genres": ["rpg", "race"], "on": ["PC", "Wii"]}])
    with pytest.raises(InputError, match=r"column 'genres' holds .* where a single value belongs"):
        dataset(games)
