"""The hold-out policy: which items may test a model version, given those that it learned from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from itertools import batched
from typing import NamedTuple
from uuid import UUID

lazy from ..models.near_duplicates import near_duplicates

HELD_OUT_SHARE = 0.25
"""The share of items that scheduled retraining never learns from. The views repeat this number."""

MAX_TEST_ITEMS = 1_000
"""The most old items, and the most new ones, on which a challenger is compared."""

ITEMS_PER_TRIAL = 100
"""The test items in one trial of a stored version, so that several workers can share them."""

Contents = Mapping[UUID, str]
"""The text of each item. It may lack the training items of an imported model."""


class VersionTrial(NamedTuple):
    """Test items for one version in a comparison."""

    version_id: int
    test: list[UUID]
    retrain_on: list[UUID] | None = None
    """If the version learned from the test items, the items on which a stand-in is fitted."""


class HoldOut(NamedTuple):
    """The items on which a stored version is evaluated."""

    test: list[UUID]
    system: str
    """The version's name in the results."""
    notes: list[str]


def trial_batches(test: Sequence[UUID]) -> list[list[UUID]]:
    """The test items of a stored version, cut into one list for each trial."""
    return [list(batch) for batch in batched(test, ITEMS_PER_TRIAL, strict=False)]


def without_near_duplicates(
    test: Sequence[UUID], training: Sequence[UUID], contents: Contents, mutual: bool = False
) -> list[UUID]:
    """The test items that are not near-duplicates of a training item."""
    known = [contents[item] for item in training if item in contents]
    if not (test and known):
        return list(test)
    flags = near_duplicates([contents[item] for item in test], known, mutual)
    return [item for item, is_duplicate in zip(test, flags, strict=True) if not is_duplicate]


def hold_out(
    version: str, sample: Sequence[UUID], training: Sequence[UUID], contents: Contents
) -> HoldOut:
    """The sampled items that a version did not learn from, even as near-duplicates.

    If none is left, the whole sample is used, under a name that says so. With empty `contents`,
    near-duplicates are kept.
    """
    seen = set(training)
    unseen = [item for item in sample if item not in seen]
    test = without_near_duplicates(unseen, training, contents, mutual=True)
    if not test:
        note = f"{version} learned from all of these, so the figures flatter it. Use --folds."
        return HoldOut(list(sample), f"{version} on its own training items", [note])
    if dropped := len(sample) - len(test):
        note = f"Left out {dropped:,} items that {version} learned from, or their near-copies."
        return HoldOut(test, version, [note])
    return HoldOut(test, version, [])


def comparison_trials(
    held_out: Sequence[UUID],
    training: Mapping[int, Sequence[UUID]],
    trainable: Set[UUID],
    contents: Contents,
) -> list[VersionTrial]:
    """Trials that measure several versions on the same held-out items.

    `training` has the training items of each version, and `trainable` those of them that are not
    held out. A version trained by hand has learned from some held-out items. On those it is
    measured by a stand-in, which has its settings and learns only from its trainable items.
    An item is dropped if any model that would be tested on it learned from a near-duplicate.
    """
    seen = {version: set(items) for version, items in training.items()}
    stand_in = {
        version: [item for item in items if item in trainable]
        for version, items in training.items()
    }
    test = list(held_out)
    for version, items in training.items():
        unseen = [item for item in test if item not in seen[version]]
        learned = [item for item in test if item in seen[version]]
        kept = {
            *without_near_duplicates(unseen, items, contents),
            *without_near_duplicates(learned, stand_in[version], contents),
        }
        test = [item for item in test if item in kept]

    # A ranker's damaged copies depend on the batch, so all versions must get the same batches.
    by_learners: defaultdict[frozenset[int], list[UUID]] = defaultdict(list)
    for item in test:
        by_learners[frozenset(version for version in seen if item in seen[version])].append(item)
    trials = []
    for version in training:
        for learners, batch in by_learners.items():
            if version in learners:
                trials.append(VersionTrial(version, batch, stand_in[version]))
            else:
                trials += [VersionTrial(version, part) for part in trial_batches(batch)]
    return trials
