"""What a check finds in a text."""

from typing import NamedTuple


class Finding(NamedTuple):
    sentence: int | None
    """From 1. None, like `start` and `end`, for what the text leaves out."""
    start: int | None
    end: int | None
    """Characters of the text, from 0, so that `text[start:end]` is what was found."""
    kind: str
    probability: float
    related: str | None
    """Another sentence; or a fact, with its rows."""
    message: str

    def __str__(self) -> str:
        return self.message
