"""Bounded random samples of a collection, for training and for testing.

An item's id is a hash of its content, so the order of ids is a random order that is the same in
every database.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, func, select

from ...schema.tables import items, members
from ..evaluation.holdout import HELD_OUT_SHARE, MAX_TEST_ITEMS
from ..generation.settings import FEWEST
from .collections import Snapshot
from .items import InputSpec, added_by, among, count_usable

MAX_ITEMS = 5_000
MAX_CHARACTERS = 10_000_000
"""The limits of one sample, which bound the memory of training and evaluation."""

SPLIT_HASH = items.c.lot
"""A hash in [0, 1) of an item's group, or of its name if it has no group."""

HELD_OUT = SPLIT_HASH < HELD_OUT_SHARE
"""Selects the items that scheduled retraining never learns from."""


class ItemSample(NamedTuple):
    """The ids of some items, and the number of items that they were drawn from."""

    ids: list[UUID]
    """Sorted by the users' own ids, so that the order of import does not matter."""
    out_of: int

    def notes(self, purpose: str) -> list[str]:
        """A sentence that starts with `purpose`, if the sample leaves any item out."""
        if len(self.ids) == self.out_of:
            return []
        return [f"{purpose} a random sample of {len(self.ids):,} of the {self.out_of:,} items."]


def sample(
    db: Connection,
    snapshot: Snapshot,
    *where: ColumnElement[bool],
    whole_groups: bool = False,
    limit: int = MAX_ITEMS,
) -> ItemSample:
    """The members that meet the conditions, or a sample of them if they exceed the limits."""
    order = [SPLIT_HASH.desc(), items.c.id] if whole_groups else [items.c.id]
    drawn = (
        snapshot.select(
            items.c.id,
            items.c.name,
            func.sum(items.c.size).over(order_by=order).label("so_far"),
            func.count().over().label("out_of"),
        )
        .where(*where)
        .order_by(*order)
        .limit(limit)
        .subquery()
    )
    within = select(drawn).where(drawn.c.so_far <= MAX_CHARACTERS)
    rows = db.execute(within.order_by(drawn.c.name.collate("C"))).all()
    return ItemSample([row.id for row in rows], rows[0].out_of if rows else 0)


def random_ids(db: Connection, snapshot: Snapshot, count: int) -> list[UUID]:
    """The ids of up to `count` random members, whatever their size."""
    query = snapshot.select(members.c.item_id).order_by(members.c.item_id).limit(count)
    return list(db.scalars(query))


def training_sample(
    db: Connection,
    snapshot: Snapshot,
    input_spec: InputSpec,
    settings: Mapping[str, Any],
    *,
    skip_held_out: bool,
) -> ItemSample:
    """The items that a model with these settings learns from."""
    where = [input_spec.is_trainable()]
    if settings.get("rules") and count_usable(db, snapshot, input_spec, FEWEST) < FEWEST:
        where = []  # House rules need no texts.
    if skip_held_out:
        where.append(~HELD_OUT)
    return sample(db, snapshot, *where, whole_groups=bool(settings.get("from_ratings")))


def held_out_sample(
    db: Connection, snapshot: Snapshot, input_spec: InputSpec, revision: int
) -> list[UUID]:
    """Held-out items from up to a revision, and then from after it.

    The two are sampled separately, so that many new items cannot crowd out the old ones.
    """
    where = input_spec.is_trainable(), HELD_OUT
    old = sample(db, snapshot, *where, added_by(revision), limit=MAX_TEST_ITEMS)
    new = sample(db, snapshot, *where, ~added_by(revision), limit=MAX_TEST_ITEMS)
    return old.ids + new.ids


def not_held_out(db: Connection, ids: Sequence[UUID]) -> set[UUID]:
    """Those of the items that are in this database and are not held out."""
    return set(db.scalars(select(items.c.id).where(among(ids), ~HELD_OUT)))
