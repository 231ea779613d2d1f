"""Adds the packaged examples to the database, without touching a user's own data or models."""

import shutil
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from ..services.errors import InputError
from ..services.readers.settings import DocumentOptions, SeriesOptions
from ..services.store import collections, imports, models
from ..services.store.collections import Collection
from ..services.store.membership import Added

PACKAGED = Path(str(files(f"{__package__}.examples")))
PREFIXES = ("demo", *(f"demo{number}" for number in range(2, 20)))


class ExampleFiles(NamedTuple):
    """The names of one language's files in the `examples` package."""

    news: str
    drafts: str
    weather: str
    forecasts: str
    tomorrow: str


FILES = {
    "en": ExampleFiles(
        "news.jsonl",
        "drafts.jsonl",
        "weather-data.csv",
        "weather-forecasts.csv",
        "weather-tomorrow.csv",
    ),
    "hr": ExampleFiles(
        "vijesti.jsonl",
        "sazeci.jsonl",
        "vrijeme-podaci.csv",
        "vrijeme-prognoze.csv",
        "vrijeme-sutra.csv",
    ),
}


class Examples(NamedTuple):
    """The demo's collections, and the names that its models may take."""

    news: Collection
    drafts: Collection
    weather: Collection
    tomorrow: Collection
    ranker: str
    generator: str


def copy_to(folder: Path) -> None:
    """Copy every language's files. An existing file is kept, since the user may have edited it."""
    folder.mkdir(parents=True, exist_ok=True)
    for file in PACKAGED.iterdir():
        if file.suffix in (".csv", ".jsonl", ".md") and not (folder / file.name).exists():
            shutil.copyfile(file, folder / file.name)


def add(db: Connection, language: str, parser: str) -> Examples:
    """Add one language's examples, under names that start with `demo-`.

    If those names hold anything else, the prefix is `demo2-`, and so on.
    """
    for prefix in PREFIXES[:-1]:
        with suppress(InputError), db.begin_nested():
            return _add(db, prefix, language, parser)
    return _add(db, PREFIXES[-1], language, parser)


def _add(db: Connection, prefix: str, language: str, parser: str) -> Examples:
    def corpus(name: str, file: str) -> Collection:
        existed = collections.lookup(db, name) is not None
        collection, added = imports.add_documents(
            db, name, [PACKAGED / file], DocumentOptions(), language=language, parser=parser
        )
        if existed:
            _require_only_examples(db, collection, added)
        return collection

    def dataset(name: str, data: str, *texts: str) -> Collection:
        existed = collections.lookup(db, name) is not None
        paths = [PACKAGED / data], [PACKAGED / file for file in texts]
        collection, added = imports.add_series(db, name, *paths, SeriesOptions(), language=language)
        if existed:
            _require_only_examples(db, collection, added)
        return collection

    names = FILES[language]
    news = corpus(f"{prefix}-news", names.news)
    drafts = corpus(f"{prefix}-drafts", names.drafts)
    weather = dataset(f"{prefix}-weather", names.weather, names.forecasts)
    tomorrow = dataset(f"{prefix}-tomorrow", names.tomorrow)
    ranker, generator = f"{prefix}-editor", f"{prefix}-forecaster"
    _require_no_other_model(db, ranker, news)
    _require_no_other_model(db, generator, weather)
    return Examples(news, drafts, weather, tomorrow, ranker, generator)


def _require_only_examples(db: Connection, collection: Collection, added: Added) -> None:
    """Raise unless a collection that existed held exactly the items that were just added."""
    if added.new or collections.count(db, collection.snapshot) != added.unchanged:
        raise InputError(f"{collection.name} holds items of your own.")


def _require_no_other_model(db: Connection, name: str, source: Collection) -> None:
    """Raise if training under this name would replace a champion that the demo did not train."""
    try:
        champion = models.find(db, name)
    except InputError:
        return
    if champion.snapshot != source.snapshot or champion.kind.preset_of(champion.settings) != "full":
        raise InputError(f"{name} is a model of your own.")
