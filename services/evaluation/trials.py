"""A trial fits on some items and measures on others. Every evaluation is a list of trials."""

import hashlib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import InputError
from ..models.base import Settings


class Member(NamedTuple):
    """As much of an item as a split needs."""

    key: int
    unit: str
    """Its group, or else its id. A split never parts a unit."""
    length: int
    """Sentences or rows."""


@dataclass(frozen=True)
class Trial:
    system: str
    """The row of the table: trials that share it, as folds do, are summed."""
    settings: Settings
    train: Sequence[int]
    test: Sequence[int]


def merge_duplicate_units(members: Sequence[Member], texts: Sequence[Hashable]) -> list[Member]:
    """Units that share a text become one, or a model would be tested on what it learned from."""
    joined: dict[str, str] = {}
    first: dict[Hashable, str] = {}

    def root(unit: str) -> str:
        while unit in joined:
            unit = joined[unit]
        return unit

    for member, text in zip(members, texts, strict=True):
        if text is not None:
            kept, merged = sorted(map(root, (member.unit, first.setdefault(text, member.unit))))
            if kept != merged:
                joined[merged] = kept
    return [member._replace(unit=root(member.unit)) for member in members]


def shuffled(members: Sequence[Member], seed: int) -> list[Member]:
    """In a random order that depends on the units' names alone, so it is the same anywhere."""
    return sorted(members, key=lambda m: hashlib.sha256(f"{seed} {m.unit}".encode()).digest())


def folds(
    members: Sequence[Member], systems: Mapping[str, Settings], count: int, seed: int
) -> list[Trial]:
    units = dict.fromkeys(member.unit for member in shuffled(members, seed))
    if len(units) < count:
        raise InputError(f"{count} folds need at least {count} items or groups, not {len(units)}.")
    fold_of = {unit: place % count for place, unit in enumerate(units)}
    return [
        Trial(
            system,
            settings,
            train=[member.key for member in members if fold_of[member.unit] != fold],
            test=[member.key for member in members if fold_of[member.unit] == fold],
        )
        for system, settings in systems.items()
        for fold in range(count)
    ]
