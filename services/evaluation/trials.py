"""Trials, of which every evaluation is made. A trial fits on some items and tests on others."""

import hashlib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import InputError
from ..models.base import Settings


class Member(NamedTuple):
    """An item, reduced to what a split needs."""

    key: int
    unit: str
    """Its group, or else its id. All members of a unit go to the same side of a split."""
    length: int
    """Its number of sentences or rows."""


@dataclass(frozen=True)
class Trial:
    """Settings, with the keys of the training items and of the test items."""

    system: str
    """The name in the results. Trials that share one, as folds do, are pooled."""
    settings: Settings
    train: Sequence[int]
    test: Sequence[int]


def merge_duplicate_units(members: Sequence[Member], texts: Sequence[Hashable]) -> list[Member]:
    """Merge the units that share a text, so that no text is in both training and test sets."""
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
    """The members in a random order that depends only on the seed and the units' names."""
    return sorted(members, key=lambda m: hashlib.sha256(f"{seed} {m.unit}".encode()).digest())


def folds(
    members: Sequence[Member], systems: Mapping[str, Settings], count: int, seed: int
) -> list[Trial]:
    """The trials of a grouped cross-validation with `count` folds, for each system."""
    units = dict.fromkeys(member.unit for member in shuffled(members, seed))
    if len(units) < count:
        raise InputError(f"{count} folds need at least {count} items or groups, not {len(units)}.")
    fold_of = {unit: index % count for index, unit in enumerate(units)}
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
