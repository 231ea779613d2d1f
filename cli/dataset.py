"""potka dataset ..."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from ..services.output.formats import Rows
from . import options as o
from . import output
from .corpus import Ids, remove_from
from .deployment import rows, show_listing, transaction
lazy from ..services.readers.settings import SeriesOptions
lazy from ..services.store import collections, imports

app = Typer(help="Add and inspect tables and their texts.", no_args_is_help=True)


@app.command(epilog="Example: potka dataset add wind data.csv --texts forecasts.csv")
def add(
    name: o.Dataset,
    data: Annotated[list[Path], Argument(help="Tables or folders of them; - is standard input.")],
    texts: Annotated[list[Path] | None, Option(help="A table of texts, by id or by date.")] = None,
    columns: Annotated[str | None, Option(metavar="A,B,C", help="The columns to keep.")] = None,
    lang: Annotated[str | None, Option(help="The texts' language. Default: en.")] = None,
    types: Annotated[
        list[str] | None,
        Option("--type", metavar="COLUMN=KIND", help="time, step, number, category or direction."),
    ] = None,
    by: Annotated[str | None, Option(metavar="A,B", help="Columns that tell series apart.")] = None,
    window: Annotated[str | None, Option(help="Cut a series a day, such as 06:00+24h.")] = None,
    timezone: Annotated[str | None, Option(help="The local clock, such as Europe/Zagreb.")] = None,
    replace: o.Replace = False,
    skip_bad: o.SkipBad = False,
    format: o.Format = "table",
    id_column: o.IdColumn = None,
    text_column: o.TextColumn = None,
    rating_column: o.RatingColumn = None,
    time_column: Annotated[
        str | None,
        o.reading("--time", help="The column that orders the rows, or several: year,month,day."),
    ] = None,
    issued_column: Annotated[
        str | None, o.reading("--issued", help="The column of issue times; the newest run wins.")
    ] = None,
    date_order: Annotated[
        str | None, o.reading(help="How to read 03/04/26: dmy, mdy, ymd.")
    ] = None,
    missing: Annotated[
        list[str] | None, o.reading(help="A gap code: -999, or speed=99 for one column.")
    ] = None,
    scale: Annotated[
        list[str] | None, o.reading(metavar="COLUMN=FACTOR", help="Multiply a column's numbers.")
    ] = None,
    encoding: o.Encoding = None,
    input_format: o.InputFormat = None,
    delimiter: o.Delimiter = None,
    sheet: o.Sheet = None,
    header_line: o.HeaderLine = None,
    data_line: o.DataLine = None,
    json_path: o.JsonPath = None,
    decimal: o.Decimal = None,
) -> None:
    """Add series, with the texts written about them if there are any, and print the columns."""
    flags = dict(locals())
    lists = {"columns": o.listed(columns), "by": o.listed(by), "types": o.pairs(types, "--type")}
    options = o.build(SeriesOptions, flags | lists | {"scale": o.pairs(scale, "--scale")})
    with transaction() as db:
        dataset, added = imports.add_series(
            db, name, data, texts or (), options, language=lang, replace=replace
        )
    output.say(*added.summary(dataset))
    show_listing("columns", format, name=name)


@app.command("list", epilog="Example: potka dataset list")
def list_(format: o.Format = "table") -> None:
    """List the datasets."""
    show_listing("datasets", format)


@app.command(epilog="Example: potka dataset show wind")
def show(
    name: o.Dataset,
    series: Annotated[str | None, Argument(help="One series' id.")] = None,
    format: o.Format = "table",
) -> None:
    """Print a dataset's columns, or the rows and texts of one series."""
    with transaction() as db:
        dataset = collections.find(db, name, "dataset")
        size = collections.count(db, dataset.snapshot)
        if series is not None:
            collections.member(db, dataset, series)
    if series is None:
        output.say(f"{name} has {size:,} series.")
        show_listing("columns", format, name=name)
    else:
        (found,) = rows("series", name=name, id=series)
        output.show(Rows([column.name for column in dataset.columns], found["rows"]), format)
        output.say(*found["texts"])


@app.command(epilog="Example: potka dataset remove wind")
def remove(name: o.Dataset, ids: Ids = None) -> None:
    """Remove some series, or else the dataset and its results, if no job or model needs it."""
    remove_from(name, "dataset", ids)
