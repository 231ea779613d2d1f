"""Aggregates whose values are also cells: a median always is one, and a small sum often is."""

import random
import re
from statistics import median

from potka.services.generation.generator import Generator
from potka.services.generation.settings import PRESETS
from potka.services.readers.items import Column, Series

COLUMNS = Column("day", "step"), Column("orders", "number"), Column("complaints", "number")


def week(number):
    rng = random.Random(number)
    level = rng.randint(60, 200)
    orders = [level + rng.randint(-40, 60) for _ in range(5)]
    complaints = [rng.choice([0, 0, 0, 1, 2]) for _ in range(4)] + [rng.randint(0, 1)]
    complaints[rng.randrange(5)] += 2
    text = f"A typical day had {median(orders)} orders. We had {sum(complaints)} complaints."
    rows = tuple(tuple(map(float, row)) for row in zip(range(5), orders, complaints, strict=True))
    return Series(str(number), COLUMNS, rows, (text,))


def test_a_median_and_a_small_sum_are_learned_and_stated():
    generator = Generator.fit([week(number) for number in range(60)], PRESETS["full"])
    unseen = [week(number) for number in range(60, 80)]
    for series, draft in zip(unseen, generator.apply(unseen), strict=True):
        assert draft.status == "ok"
        assert re.findall(r"\d+", draft.text) == re.findall(r"\d+", series.texts[0])
