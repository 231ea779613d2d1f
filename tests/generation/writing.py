"""The writing benchmark: fifteen sets of tables and texts, each with a checker of its own.

`python -m potka.tests.generation.writing` prints the tables of docs/results-generation.md.
"""

import os
import sys
from collections import Counter
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from random import Random
from unittest import mock

from potka.services.generation.generator import Generator
from potka.services.generation.settings import PRESETS
from potka.services.models.modelfile import pack, unpack
from potka.services.readers.findings import Findings
from potka.services.readers.series.conform import conform
from potka.services.readers.series.dataset import read_series
from potka.services.readers.settings import SeriesOptions

from . import damage

REAL = ["weathergov", "canada", "viggo", "nba", "laptops", "czech", "hockey", "wikibio"]
MADE_UP = ["leaders", "halves", "lists", "house", "earnings", "dates", "croatian"]
TYPES = {"wikibio": {"birth_date": "category", "death_date": "category"}}
UNFOUNDED = "not in the data"


class Benchmark:
    def __init__(self, root, name):
        with mock.patch.multiple(sys, path=[*sys.path, str(root)], dont_write_bytecode=True):
            self._language, self._judge, self._stop = import_module("checks").SETS[name]
            self._checks = import_module("checks.common")
        self.name, folder = name, root / name
        options = SeriesOptions(types=TYPES.get(name, {}))
        self.train, test = (
            list(
                read_series(
                    [Path(f"{own}-data.csv")], [Path(f"{own}-texts.csv")], options, Findings([])
                )[1]
            )
            for own in (folder / "train", folder / "test")
        )
        self.test = [conform(series, self.train[0].columns) for series in test]
        train, self._items = (self._checks.items(folder, split) for split in ("train", "test"))
        self._corpus = self._checks.Corpus(train.values(), self._items.values())
        self.generator = cache(self._generator)

    def _generator(self, texts=None, rules=False):
        """After saving and loading. It learns from so many series' texts, or else from all."""
        source = Path(__file__).with_name("rules") / f"{self.name}.toml"
        settings = PRESETS["full"].but(
            language=self._language, rules=source.read_text() if rules else None
        )
        series = self.train[:texts] or [replace(one, texts=()) for one in self.train]
        return Generator.from_state(unpack(pack(Generator.fit(series, settings).state())), settings)

    def faults(self, series, text, status="ok"):
        rows, checker = self._items[series.id][0], (self._judge, self._language, self._stop)
        return self._checks.faults(*checker, rows, text, self._corpus, status)

    def figures(self, generator, count=None):
        series = self.test[:count]
        drafts = generator.apply(series)
        texts, statuses = [d.text or "" for d in drafts], [d.status for d in drafts]
        faults = list(map(self.faults, series, texts, statuses, strict=True))
        return self._checks.figures(texts, [list(one.texts) for one in series], faults, statuses)

    def checks(self, generator):
        """Counts of what the check finds in the people's true texts, and in damaged copies."""
        counts, tables = Counter(), [rows for rows, *_ in self._items.values()]
        context = {"rng": Random(0), "tables": tables, "language": self._language}
        for series in (one for one in self.test if not self.faults(one, one.texts[0])):
            text = series.texts[0]
            before = {(one.kind, one.message) for one in generator.check(series, text)}
            kinds = {kind for kind, _ in before}
            counts.update(["true", *kinds, *["accused"] * bool(kinds - {UNFOUNDED})])
            for harm in damage.KINDS:
                copy = harm(text, self._items[series.id][0], **context) or text
                faults = [kind for kind, _ in self.faults(series, copy) if kind != "garbled"]
                if copy != text and (faults or harm in damage.UNSEEN):
                    new = {
                        (one.kind, one.message) for one in generator.check(series, copy)
                    } - before
                    counts[harm.__name__, "damaged"] += 1
                    counts[harm.__name__, "found"] += bool(new)
                    counts[harm.__name__, "refuted"] += any(kind != UNFOUNDED for kind, _ in new)
        return counts


def main():
    root, counts = Path(os.environ["POTKA_TEST_DATA"], "writing"), Counter()
    for name in sys.argv[1:] or (*REAL, *MADE_UP):
        own = Benchmark(root, name)
        print(name, own.figures(own.generator()), flush=True)
        if name in ("weathergov", "canada", "house"):
            ruled = own.generator(0 if name == "house" else None, rules=True)
            print(name, "with rules", own.figures(ruled), flush=True)
        if name in REAL:
            print(name, "check", dict(found := own.checks(own.generator())), flush=True)
            counts += found
    print(dict(counts))


if __name__ == "__main__":
    main()
