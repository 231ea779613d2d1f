"""A set's four files: train-data.csv, train-texts.csv, test-data.csv and test-texts.csv."""

import csv
from typing import NamedTuple


class Item(NamedTuple):
    """The rows that share an id, as dicts by column, and the texts written about them."""

    rows: list[dict]
    texts: list[str]


def read_split(folder, split):
    """The items of `train` or `test`, by id."""
    items = {}
    for row in _read(folder / f"{split}-data.csv"):
        item = items.setdefault(row.pop("id"), Item([], []))
        item.rows.append({column: cell.strip() for column, cell in row.items()})
    for row in _read(folder / f"{split}-texts.csv"):
        items[row["id"]].texts.append(row["text"])
    return items


def write_split(folder, split, items):
    """Write a list of items as `train` or `test`, with numbered ids."""
    data, texts = [], []
    for number, item in enumerate(items):
        id = f"{split[:2]}{number:04}"
        data += [{"id": id, **row} for row in item.rows]
        texts += [{"id": id, "text": text} for text in item.texts]
    _write(folder / f"{split}-data.csv", data)
    _write(folder / f"{split}-texts.csv", texts)


def _read(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def _write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
