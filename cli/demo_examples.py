"""The packaged examples, put where the demo can use them without touching what is the user's."""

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

LANGUAGE = "hr"
PACKAGED = Path(str(files(f"{__package__}.examples")))
PREFIXES = ("demo", *(f"demo{number}" for number in range(2, 20)))


class Examples(NamedTuple):
    news: Collection
    summaries: Collection
    weather: Collection
    tomorrow: Collection
    ranker: str
    generator: str


def copy_to(folder: Path) -> None:
    """A file that is there stays, since the user may have edited it."""
    folder.mkdir(parents=True, exist_ok=True)
    for file in PACKAGED.iterdir():
        if file.suffix in (".csv", ".jsonl", ".md") and not (folder / file.name).exists():
            shutil.copyfile(file, folder / file.name)


def add(db: Connection, parser: str) -> Examples:
    """Under names that start with demo-, or with demo2- and so on if the user has taken those."""
    for prefix in PREFIXES[:-1]:
        with suppress(InputError), db.begin_nested():
            return _add(db, prefix, parser)
    return _add(db, PREFIXES[-1], parser)


def _add(db: Connection, prefix: str, parser: str) -> Examples:
    def corpus(name: str, file: str) -> Collection:
        known = collections.lookup(db, name)
        added = imports.add_documents(
            db, name, [PACKAGED / file], DocumentOptions(), language=LANGUAGE, parser=parser
        )
        return _only_ours(db, known, *added)

    def dataset(name: str, data: str, *texts: str) -> Collection:
        known = collections.lookup(db, name)
        paths = [PACKAGED / data], [PACKAGED / file for file in texts]
        added = imports.add_series(db, name, *paths, SeriesOptions(), language=LANGUAGE)
        return _only_ours(db, known, *added)

    news = corpus(f"{prefix}-news", "vijesti.jsonl")
    summaries = corpus(f"{prefix}-summaries", "sazeci.jsonl")
    weather = dataset(f"{prefix}-weather", "vrijeme-podaci.csv", "vrijeme-prognoze.csv")
    tomorrow = dataset(f"{prefix}-tomorrow", "vrijeme-sutra.csv")
    ranker = _model_name(db, f"{prefix}-editor", news)
    generator = _model_name(db, f"{prefix}-forecaster", weather)
    return Examples(news, summaries, weather, tomorrow, ranker, generator)


def _only_ours(
    db: Connection, before: Collection | None, now: Collection, added: Added
) -> Collection:
    if before and (added.new or collections.count(db, now.snapshot) != added.unchanged):
        raise InputError(f"{now.name} holds items of your own.")
    return now


def _model_name(db: Connection, name: str, source: Collection) -> str:
    """Training replaces a champion, so it must be none, or the one that the demo would train."""
    try:
        champion = models.find(db, name)
    except InputError:
        return name
    if champion.snapshot != source.snapshot or champion.kind.preset_of(champion.settings) != "full":
        raise InputError(f"{name} is a model of your own.")
    return name
