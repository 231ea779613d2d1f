"""potka dataset ..."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from ..services.output.formats import Rows
from . import options as o
from . import output
from .corpus import IdsOption, remove_from
from .deployment import rows, show_listing, transaction
lazy from ..services.readers.settings import SeriesOptions
lazy from ..services.store import collections, imports

app = Typer(help="Add and inspect tables and their texts.", no_args_is_help=True)


@app.command(epilog="Example: potka dataset add wind data.csv --texts forecasts.csv")
def add(
    name: o.Dataset,
    data: Annotated[
        list[Path], Argument(help="The tables or folders to read, or - for standard input.")
    ],
    texts: Annotated[
        list[Path] | None,
        Option(
            metavar="PATH",
            help="Read the texts from this table, and match them to the series by id or date.",
        ),
    ] = None,
    columns: Annotated[str | None, Option(metavar="A,B,C", help="Keep only these columns.")] = None,
    lang: Annotated[
        str | None, Option(help="Set the language of the texts. The default is en.")
    ] = None,
    types: Annotated[
        list[str] | None,
        Option(
            "--type",
            metavar="COLUMN=KIND",
            help="Set a column's kind to time, step, number, category or direction.",
        ),
    ] = None,
    by: Annotated[
        str | None,
        Option(metavar="A,B", help="Make a separate series for each value of these columns."),
    ] = None,
    window: Annotated[
        str | None,
        Option(
            help="Cut the rows into one series a day, by a start and a length such as 06:00+24h."
        ),
    ] = None,
    timezone: Annotated[
        str | None,
        Option(metavar="ZONE", help="Use the local time of this zone, such as Europe/Zagreb."),
    ] = None,
    replace: o.Replace = False,
    skip_bad: o.SkipBad = False,
    format: o.Format = "table",
    id_column: o.IdColumn = None,
    text_column: o.TextColumn = None,
    rating_column: o.RatingColumn = None,
    time_column: Annotated[
        str | None,
        o.reading(
            "--time",
            metavar="COLUMN",
            help="Order the rows by this column, or by several, such as year,month,day.",
        ),
    ] = None,
    issued_column: Annotated[
        str | None,
        o.reading(
            "--issued",
            metavar="COLUMN",
            help="Read each forecast's issue time from this column, and keep the newest.",
        ),
    ] = None,
    date_order: Annotated[
        str | None,
        o.reading(
            metavar="ORDER", help="Read a date such as 03/04/26 in this order: dmy, mdy or ymd."
        ),
    ] = None,
    missing: Annotated[
        list[str] | None,
        o.reading(
            metavar="VALUE",
            help="Treat this value as missing, such as -999, or speed=99 for one column.",
        ),
    ] = None,
    scale: Annotated[
        list[str] | None,
        o.reading(metavar="COLUMN=FACTOR", help="Multiply a column's numbers by a factor."),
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
    """Add series, with any texts written about them, and print the dataset's columns."""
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
    series: Annotated[str | None, Argument(help="The id of one series to print.")] = None,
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
def remove(name: o.Dataset, ids: IdsOption = None) -> None:
    """Remove a dataset that no job or model needs, with its results, or some of its series."""
    remove_from(name, "dataset", ids)
