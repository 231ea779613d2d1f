"""Change a collection by what its collected files give now, and by nothing else.

A contribution that equals its file's last one changes nothing, so a correction made by hand stands.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import asdict, dataclass, field, replace
from itertools import batched
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, exists, or_, select

from ...schema.tables import members, schedules, versions
from ..readers.contributions import Contribution, as_fragment, as_series
from ..readers.findings import Tally, Unreadable, quoted
from ..readers.items import Column, Document, Series
from ..readers.series.merging import Fragment, Rival, combined, merge
from . import collections, contributions, membership, redaction
from .collections import Collection
from .contributions import CollectedFile, StoredContribution
from .items import InputSpec, load_series
from .membership import Added

ITEMS_AT_A_TIME = 2_000

Content = UUID | Fragment
"""A document's hash, or a series' rows and texts."""


def is_training_data(db: Connection, collection_id: int) -> bool:
    uses = (exists().where(t.c.collection_id == collection_id) for t in (schedules, versions))
    return bool(db.scalar(select(or_(*uses))))


@dataclass
class _Item:
    """One id of the collection, while contributions are applied to it."""

    content: Content | None = None
    overruled: list[Content] = field(default_factory=list)
    """Its earlier versions, if the last to replace or remove it was a person."""
    given: list[StoredContribution] = field(default_factory=list)
    document: Document | None = None


@dataclass
class CollectionSync:
    """One run's changes. The caller holds the collection's lock."""

    db: Connection
    into: Collection
    keeps: bool
    """Whether what a file no longer has stays, as it does in training data."""
    known: Mapping[str, CollectedFile]
    stamps: Mapping[str, str]
    """The stamp of each file that this run read, oldest first."""
    present: Set[str]
    problems: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    _outdated: Tally = field(default_factory=Tally)
    _contested: Tally = field(default_factory=Tally)

    def take(self, groups: Iterable[tuple[str, Sequence[Contribution]]]) -> Added:
        """Apply the contributions, which come grouped by the id of their item."""
        ages = {path: age for age, path in enumerate(self.stamps)}
        new = replaced = removed = unchanged = 0
        columns = self.into.columns
        for batch in batched(groups, ITEMS_AT_A_TIME, strict=False):
            held = self._load(batch)
            before = {name: (item.content, [*item.given]) for name, item in held.items()}
            for name, arrivals in batch:
                self._apply(name, held[name], sorted(arrivals, key=lambda one: ages[one.path]))
            self._save_contributions(held, [one for _, given in before.values() for one in given])
            changed = {n: item for n, item in held.items() if item.content != before[n][0]}
            arriving = [self._item(name, item) for name, item in changed.items() if item.content]
            added = membership.add(self.db, self.into, arriving, replace=True, by_file=True)
            leaving = [name for name, item in changed.items() if not item.content]
            removed += membership.remove(self.db, self.into, leaving, by_file=True)
            new, replaced = new + added.new, replaced + added.replaced
            unchanged += sum(bool(i.content) for i in held.values()) - added.new - added.replaced
            columns = _with_attributes_checked(columns, arriving)
        if columns != self.into.columns:
            collections.change(self.db, self.into.id, columns=list(map(asdict, columns)))
        return Added(new, replaced, unchanged, self._notes(), removed)

    def _apply(self, name: str, item: _Item, arrivals: list[Contribution]) -> None:
        changes = []
        for arrival in arrivals:
            path, new = arrival.path, _content(arrival)
            old = self._last(item, path, new)
            if old and new and _same(old.content, new):
                item.given[item.given.index(old)] = old._replace(path=path)
            elif new and not old and self._is_old_news(name, item, path, new):
                item.given.insert(0, StoredContribution(path, arrival.name, arrival.key, new))
            elif old or new:
                changes.append((arrival, old, new))
        if self.into.kind == "corpus":
            # A file lets go of an id before another takes it.
            changes.sort(key=lambda change: change[1] is None)
        for arrival, old, new in changes:
            was_held = item.content is not None
            try:
                if self.into.kind == "corpus":
                    self._change_document(item, arrival, old)
                else:
                    self._change_series(name, item, arrival, old)
            except Unreadable as error:
                self.problems[arrival.path].append(f"{arrival.path}: {quoted(name)} {error}")
                continue
            item.given = [one for one in item.given if one != old]
            if new:
                item.given.append(StoredContribution(arrival.path, arrival.name, arrival.key, new))
            if was_held and item.content is None:
                # The item has left, and a file that is gone must not bring it back.
                item.given = [one for one in item.given if one.path in self.present]

    def _last(self, item: _Item, path: str, new: Content | None) -> StoredContribution | None:
        """What the file gave before, under this path or under one that it was moved from."""
        own = (one for one in item.given if one.path == path)
        moved = (
            one
            for one in item.given
            if one.path not in self.present
            and self.known[one.path].has_size_and_time_of(self.stamps[path])
            and new is not None
            and _same(one.content, new)
        )
        return next(own, None) or next(moved, None)

    def _is_old_news(self, name: str, item: _Item, path: str, new: Content) -> bool:
        """Whether a file's first contribution was in the collection before, and must not return."""
        known = self.known.get(path, CollectedFile())
        if known.is_from_first_release and known.has_size_and_time_of(self.stamps[path]):
            return True
        # A file that was taken before, and gains an item, has changed that item.
        has_changed = known.stamp is not None and not known.is_from_first_release
        if has_changed or (item.content and _within(new, item.content)):
            return False
        if is_outdated := any(_within(new, earlier) for earlier in item.overruled):
            self._outdated.add(name)
        return is_outdated

    def _change_document(
        self, item: _Item, arrival: Contribution, old: StoredContribution | None
    ) -> None:
        others = [one.path for one in item.given if one != old and one.path in self.present]
        if not isinstance(arrival.content, Document):
            item.content = item.content if others else None
            return
        new = membership.item_id(arrival.content)
        is_own = old or self.known.get(arrival.path, CollectedFile()).is_from_first_release
        if item.content not in (None, new) and not is_own and (self.keeps or others):
            owner = others[0] if others else self.into.name
            raise Unreadable(
                f"is in {owner} already, with other content. Give each its own id, or first: "
                f"potka corpus remove {self.into.name} --id ID"
            )
        item.content, item.document = new, arrival.content

    def _change_series(
        self, name: str, item: _Item, arrival: Contribution, old: StoredContribution | None
    ) -> None:
        assert not isinstance(arrival.content, Document)
        new = arrival.content or Fragment()
        before = redaction.restored(_fragment(old and old.content), new)
        rivals = [
            Rival(redaction.without_hashes(_fragment(one.content)), one.path in self.present)
            for one in item.given
            if one != old
        ]
        stored = _fragment(item.content)
        if stored.rows and not old and new.within(stored):
            return
        if not stored.rows and not arrival.content:
            return
        try:
            if stored.rows:
                merged = merge(stored, before, new, rivals, keeps=self.keeps)
            else:
                merged = combined([*(rival.fragment for rival in rivals), new])
            if not merged.rows:
                merged = combined(rival.fragment for rival in rivals if rival.is_present)
        except Unreadable as error:
            raise Unreadable(f"cannot be merged with the stored series: {error}") from None
        if not old and not Fragment(stored.rows).within(merged):
            self._contested.add(name)
        item.content = merged if merged.rows else None

    def _load(self, batch: Sequence[tuple[str, Sequence[Contribution]]]) -> dict[str, _Item]:
        held = {name: _Item() for name, _ in batch}
        found = select(*members.c["name", "item_id", "removed", "removed_by_file"])
        found = found.filter_by(collection_id=self.into.id).order_by(members.c.added)
        history = self.db.execute(found.where(contributions.any_of(members.c.name, held))).all()
        by_hand = {row.name: not row.removed_by_file for row in history if row.removed}
        wanted = [row for row in history if not row.removed or by_hand[row.name]]
        contents: list[Any] = [row.item_id for row in wanted]
        if self.into.kind == "dataset":
            series = load_series(self.db, contents, InputSpec(columns=self.into.columns))
            contents = [as_fragment(one, f"a row of {self.into.name}") for one in series]
        for row, content in zip(wanted, contents, strict=True):
            if row.removed:
                held[row.name].overruled.append(content)
            else:
                held[row.name].content = content
        # Texts are recorded under their key, which is not always the series' id.
        names = {name: {name, *(one.key for one in arrivals)} for name, arrivals in batch}
        given = contributions.load(self.db, self.into.id, set().union(*names.values()))
        for name, item in held.items():
            item.given = [one for known_as in sorted(names[name]) for one in given[known_as]]
        return held

    def _save_contributions(
        self, held: Mapping[str, _Item], before: list[StoredContribution]
    ) -> None:
        after = {(one.path, one.name): one for item in held.values() for one in item.given}
        contributions.replace(self.db, self.into.id, before, list(after.values()))

    def _item(self, name: str, item: _Item) -> Document | Series:
        return item.document or as_series(name, _fragment(item.content), self.into.columns)

    def _notes(self) -> list[str]:
        said = {
            "Kept as a person left them, since the files have earlier versions": self._outdated,
            "A new file replaced stored rows of": self._contested,
        }
        return [f"{what}: {tally}." for what, tally in said.items() if tally.count]


def _content(arrival: Contribution) -> Content | None:
    content = arrival.content
    return membership.item_id(content) if isinstance(content, Document) else content


def _fragment(content: Content | None) -> Fragment:
    return content if isinstance(content, Fragment) else Fragment()


def _same(stored: Content, new: Content) -> bool:
    if isinstance(stored, Fragment) and isinstance(new, Fragment):
        return redaction.restored(stored, new).same_as(new)
    return stored == new


def _within(one: Content, other: Content) -> bool:
    return one.within(_fragment(other)) if isinstance(one, Fragment) else one == other


def _with_attributes_checked(
    columns: tuple[Column, ...], arriving: Sequence[Document | Series]
) -> tuple[Column, ...]:
    """A column ceases to be an attribute once it varies within a series."""
    tables = [one.rows for one in arriving if isinstance(one, Series)]
    return tuple(
        replace(column, attribute=False)
        if column.attribute and any(row[n] != rows[0][n] for rows in tables for row in rows)
        else column
        for n, column in enumerate(columns)
    )
