"""The result type of `check`, for rankers and generators alike."""

from typing import NamedTuple


class Finding(NamedTuple):
    """One fault in a text."""

    sentence: int | None
    """The sentence's number, from 1. Like `start` and `end`, it is None for an omission."""
    start: int | None
    end: int | None
    """Character offsets, so that `text[start:end]` is the faulty part."""
    kind: str
    probability: float
    related: str | None
    """The other sentence that is involved, or the fact and its rows."""
    message: str

    def __str__(self) -> str:
        return self.message
