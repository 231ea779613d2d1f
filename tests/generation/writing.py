"""The writing benchmark: eight real and seven made-up sets of tables and texts, with checkers.

`python -P -m potka.tests.generation.writing [SET...]` prints the figures of
docs/results-generation.md. The real sets and their checkers are read from POTKA_TEST_DATA, and
without that variable only the made-up sets are run.
"""

import os
import sys
from collections import Counter
from dataclasses import replace
from importlib import import_module
from itertools import zip_longest
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest import mock

from sacrebleu import corpus_bleu

from potka.services.generation.generator import Generator
from potka.services.generation.settings import PRESETS
from potka.services.models.modelfile import pack, unpack
from potka.services.readers.diagnostics import Diagnostics
from potka.services.readers.series.conform import conform
from potka.services.readers.series.dataset import read_series
from potka.services.readers.settings import SeriesOptions

from . import damage
from .made_up_sets.checkers import Checker
from .made_up_sets.faults import FALSE, GARBLED, OMITTED
from .made_up_sets.files import read_split
from .made_up_sets.makers import MAKERS, write_set

REAL = ["weathergov", "canada", "viggo", "nba", "laptops", "czech", "hockey", "wikibio"]
MADE_UP = list(MAKERS)
COLUMN_TYPES = {"wikibio": {"birth_date": "category", "death_date": "category"}}
RULES = Path(__file__).with_name("rules")
UNFOUNDED = "not in the data"
"""The kind of finding that does not say that a text is wrong."""


class RealChecker:
    """A real set's checker, from the package `checks` beside the sets, with Checker's interface."""

    def __init__(self, folder, train, test):
        with mock.patch.multiple(
            sys, path=[*sys.path, str(folder.parent)], dont_write_bytecode=True
        ):
            self.language, self._judge, self._full_stop = import_module("checks").SETS[folder.name]
            self._common = import_module("checks.common")
        self._corpus = self._common.Corpus(train, test)

    def faults(self, rows, text, status="ok"):
        checker = self._judge, self.language, self._full_stop
        return self._common.faults(*checker, rows, text, self._corpus, status)


class Benchmark:
    """One set: its series as Potka reads them, and its checker, which reads the files itself."""

    def __init__(self, name, folder):
        self.name = name
        self.train = self._read_series(folder, "train")
        columns = self.train[0].columns
        self.test = [conform(series, columns) for series in self._read_series(folder, "test")]
        self._test_items = read_split(folder, "test")
        items = read_split(folder, "train").values(), self._test_items.values()
        self.checker = RealChecker(folder, *items) if name in REAL else Checker(name, *items)

    @classmethod
    def made_up(cls, name):
        with TemporaryDirectory() as folder:
            write_set(name, Path(folder))
            return cls(name, Path(folder))

    def _read_series(self, folder, split):
        paths = [folder / f"{split}-data.csv"], [folder / f"{split}-texts.csv"]
        options = SeriesOptions(types=COLUMN_TYPES.get(self.name, {}))
        return list(read_series(*paths, options, Diagnostics([]))[1])

    def generator(self, count=None, rules=False, texts=True):
        """A generator trained on the first `count` series, and then saved and loaded."""
        source = (RULES / f"{self.name}.toml").read_text() if rules else None
        settings = PRESETS["full"].but(language=self.checker.language, rules=source)
        train = [series if texts else replace(series, texts=()) for series in self.train[:count]]
        return Generator.from_state(unpack(pack(Generator.fit(train, settings).state())), settings)

    def fault_kinds(self, series, text, status="ok"):
        """The kinds of fault that the checker finds in a text about a test series."""
        rows = self._test_items[series.id].rows
        return {kind for kind, _ in self.checker.faults(rows, text, status)}

    def figures(self, generator, count=None):
        """BLEU, and percentages of the drafts for the first `count` test series."""
        test = self.test[:count]
        drafts = generator.apply(test)
        kinds = [
            self.fault_kinds(series, draft.text or "", draft.status)
            for series, draft in zip(test, drafts, strict=True)
        ]
        judged = list(zip(drafts, kinds, strict=True))
        ok = [found for draft, found in judged if draft.status == "ok"]
        prose = [found for draft, found in judged if draft.status in ("ok", "incomplete")]
        return {
            "good": percent([not found for found in kinds]),
            "false": percent([FALSE in found for found in kinds]),
            "ok": percent([draft.status == "ok" for draft in drafts]),
            "false, of prose": percent([FALSE in found for found in prose]),
            "omitted, of ok": percent([OMITTED in found for found in ok]),
            "garbled, of ok": percent([GARBLED in found for found in ok]),
            "BLEU": bleu([draft.text or "" for draft in drafts], [series.texts for series in test]),
        }

    def check_counts(self, generator):
        """Count what `potka check` finds in the writers' true texts, and in damaged copies.

        A key is a pair: "true" or the name of a damage, and an outcome.
        """

        def findings(series, text):
            return {(finding.kind, finding.message) for finding in generator.check(series, text)}

        counts, tables = Counter(), [item.rows for item in self._test_items.values()]
        context = {"rng": Random(0), "tables": tables, "language": self.checker.language}
        for series in self.test:
            text = series.texts[0]
            if self.fault_kinds(series, text):
                continue
            before = findings(series, text)
            counts["true", "texts"] += 1
            counts["true", "called wrong"] += any(kind != UNFOUNDED for kind, _ in before)
            counts["true", UNFOUNDED] += any(kind == UNFOUNDED for kind, _ in before)
            for harm in damage.KINDS:
                copy = harm(text, self._test_items[series.id].rows, **context) or text
                is_false = harm in damage.UNSEEN or self.fault_kinds(series, copy) - {GARBLED}
                if copy != text and is_false:
                    new = findings(series, copy) - before
                    counts[harm.__name__, "damaged"] += 1
                    counts[harm.__name__, "found"] += bool(new)
                    counts[harm.__name__, "refuted"] += any(kind != UNFOUNDED for kind, _ in new)
        return counts


def percent(flags):
    return round(100 * sum(flags) / len(flags), 1) if flags else None


def bleu(texts, references):
    """Lower-cased corpus BLEU, where each text has any number of references."""
    streams = list(zip_longest(*references))
    return round(corpus_bleu(texts, streams, lowercase=True, force=True).score, 1)


def main():
    root, total = os.environ.get("POTKA_TEST_DATA"), Counter()
    for name in sys.argv[1:] or (REAL + MADE_UP if root else MADE_UP):
        if name in MADE_UP:
            benchmark = Benchmark.made_up(name)
        elif name in REAL and root:
            benchmark = Benchmark(name, Path(root, "writing", name))
        else:
            sys.exit(f"Choose from {MADE_UP}, or with POTKA_TEST_DATA set, from {REAL}.")
        generator = benchmark.generator()
        print(name, benchmark.figures(generator), flush=True)
        if (RULES / f"{name}.toml").exists():
            with_rules = benchmark.generator(rules=True, texts=name in REAL)
            print(name, "with rules", benchmark.figures(with_rules), flush=True)
        if name in REAL:
            counts = benchmark.check_counts(generator)
            print(name, "check", dict(counts), flush=True)
            total.update(counts)
    if total:
        print("check, on all these sets", dict(total))


if __name__ == "__main__":
    main()
