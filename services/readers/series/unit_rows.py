"""Rows of units, or further rows of names, between a table's header and its data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from ..cells import is_gap, is_value, option_for
from ..diagnostics import Diagnostics, ReadError, quoted_list
from ..headers import Row
from ..strings import Cell

_MOST_ROWS = 3
_SAMPLED_ROWS = 20


def without_units[Layout](
    rows: Iterator[tuple[Row, Layout]],
    cells_of: Callable[[Row, Layout], Mapping[str, Cell]],
    diagnostics: Diagnostics,
) -> Iterator[tuple[Row, Layout]]:
    """The rows of data. Leading rows with words above columns of values are recorded as faults."""
    head = list(islice(rows, _SAMPLED_ROWS))
    try:
        cells = [cells_of(*pair) for pair in head]
    except ReadError:
        # The row's own fault is reported when it is kept.
        cells = []
    for count in range(min(_MOST_ROWS, len(cells) - 1), 0, -1):
        words = [_words_over_values(row, cells[count:]) for row in cells[:count]]
        if all(words):
            for (row, _), found in zip(head, words, strict=False):
                name = next(iter(found))
                diagnostics.fault(
                    row.origin,
                    f"has {quoted_list(found.values(), 3)} above numbers or times; "
                    f"pass --data-line {head[count][0].number} if it is a row of units, "
                    f"--header-line {row.number} if it names the columns, "
                    f"or {option_for('--type', name, 'category')} if it is data",
                )
            del head[:count]
            break
    yield from head
    yield from rows


def _words_over_values(
    row: Mapping[str, Cell], below: Sequence[Mapping[str, Cell]]
) -> dict[str, Cell]:
    """The words that a row has in the columns of values, if it has more words there than values."""
    words: dict[str, Cell] = {}
    values = evidence = 0
    for name, cell in row.items():
        column = [other[name] for other in below if not is_gap(other.get(name, ""))]
        if is_gap(cell) or not column or not all(map(is_value, column)):
            continue
        if str(cell)[0].isdigit() or is_value(cell):
            values += 1
        else:
            words[name] = cell
            evidence += len(column)
    return words if len(words) > values and evidence > 1 else {}
