"""Finds words, numbers and a table's values in a text."""

import re
from functools import cached_property


class Vocabulary:
    """The values in a set's tables, and the words of its training texts."""

    def __init__(self, train, test):
        self.rows = [row for item in (*train, *test) for row in item.rows]
        self.texts = [text for item in train for text in item.texts]
        self._values = {}

    def values(self, *columns, separator=None):
        """The distinct values of these columns, the longest first."""
        if (columns, separator) not in self._values:
            found = set(values_of(self.rows, columns, separator)) - {""}
            self._values[columns, separator] = sorted(found, key=lambda value: (-len(value), value))
        return self._values[columns, separator]

    @cached_property
    def words(self):
        """Every word that the writers use, in lower case."""
        return {word for text in self.texts for word in words(text.lower())}

    @cached_property
    def common_words(self):
        """The words that the writers use in lower case, and which are therefore no names."""
        return {word for text in self.texts for word in words(text) if word.islower()}


def values_of(rows, columns, separator=None):
    """The cells of these columns. With a separator, a cell is a list and gives its members."""
    cells = [row[column] for row in rows for column in columns]
    if separator:
        return [member.strip() for cell in cells for member in re.split(separator, cell)]
    return cells


def all_cells(rows):
    """Every cell, in one string to search."""
    return " ; ".join(cell for row in rows for cell in row.values())


def words(text):
    return re.findall(r"[^\W\d_]+", text)


def numbers(text):
    """The numbers in digits, without their signs."""
    found = re.findall(r"(?<![\d.])(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?", text)
    return [float(number.replace(",", "")) for number in found]


def sentences(text):
    return [sentence for sentence in re.split(r"(?<=[.!?])\s+", text.strip()) if sentence]


def value_pattern(value):
    """A regex for a value as whole words, whatever the spaces and punctuation between them."""
    parts = re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+|\+", value.replace("&", " "))
    body = r"(?:[^\w+]|\band\b){0,5}".join(map(re.escape, parts))
    return rf"(?<!\w)(?<!\d\.){body}(?![\w+]|\.\d)"


def mentions(text, value):
    return bool(re.search(value_pattern(value), text, re.IGNORECASE))


def mask(text, values, mark=" § "):
    """The text with a mark in place of each of the values."""
    for value in sorted(filter(None, values), key=len, reverse=True):
        text = re.sub(value_pattern(value), mark, text, flags=re.IGNORECASE)
    return text
