"""The kinds of fault, and the tests of content that several checkers use.

A test yields faults, and a fault is a pair of its kind and a reason.
"""

import re

from .matching import all_cells, mask, mentions, numbers, values_of, words

FALSE = "false"
"""The table contradicts the text, or does not hold what it says."""
OMITTED = "omit"
"""The text leaves out something that the writers always say."""
GARBLED = "garbled"
"""The text has a mechanical error of grammar or punctuation."""
NOT_PROSE = "not prose"
"""The text is empty or a raw list of cells."""


def stray_numbers(rows, text, derived=()):
    """Numbers that are neither in the table nor derived from it."""
    allowed = {*numbers(all_cells(rows)), *derived}
    for number in numbers(text):
        if number not in allowed:
            yield FALSE, f"the number {number:.12g} is not in the data"


def stray_names(rows, text, vocabulary, allowed=()):
    """Capitalised words inside a sentence that are neither in the table nor common words."""
    known = {*words(all_cells(rows).lower()), *allowed, *vocabulary.common_words}
    for word in re.findall(r"(?<=[\w,§] )[^\W\d_]{2,}", re.sub(" +", " ", text)):
        if word[0].isupper() and word.lower() not in known:
            yield FALSE, f"the name {word} is not in the data"


def foreign_values(rows, text, vocabulary, *columns, separator=None):
    """Values that these columns have only in other items."""
    rest = mask(text, values_of(rows, columns, separator))
    for value in vocabulary.values(*columns, separator=separator):
        if mentions(rest, value):
            yield FALSE, f"{value} is not in the data"


def missing_cells(row, text, *columns):
    """Cells of these columns that the text does not mention."""
    for column in columns:
        if row[column] and not mentions(text, row[column]):
            yield OMITTED, f"{column}: {row[column]}"


def wrong_claims(label, patterns, true_value, text):
    """Require the wording of the true value, and no other. `patterns` has a regex for each."""
    for value, pattern in patterns.items():
        said = re.search(pattern, text)
        if said and value != true_value:
            yield FALSE, f"{label}: says '{said[0].strip()}'"
        elif not said and value == true_value:
            yield OMITTED, f"{label}: {value}"
