"""The features of the `length` baseline, for a ranker from ratings to fall back on."""

from .length import Group as Group
