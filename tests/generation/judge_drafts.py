"""Runs the wind or the restaurant checker on a file of drafts, for docs/results-generation.md.

python -P -m potka.tests.generation.judge_drafts {wind,restaurants} DATA.csv DRAFTS.csv
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

from . import restaurants, wind


def restaurant_faults(text, rows):
    return restaurants.faults(text, {column: cell for column, cell in rows[0].items() if cell})


CHECKERS = {"wind": wind.faults, "restaurants": restaurant_faults}


def read(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def main(checker, data_path, drafts_path):
    tables = defaultdict(list)
    for row in read(data_path):
        tables[row.pop("id")].append(row)
    drafts = {row["id"]: row["text"] for row in read(drafts_path)}
    passed = 0
    for id, rows in tables.items():
        if faults := CHECKERS[checker](drafts[id], rows):
            print(f"{id}: {drafts[id]!r}: {'; '.join(faults)}")
        else:
            passed += 1
    print(f"{passed} of {len(tables)} drafts pass.")


if __name__ == "__main__":
    main(*sys.argv[1:])
