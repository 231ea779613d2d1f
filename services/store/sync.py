"""Update a collection from its collected files, by a three-way merge.

The three sides are what a file contributed last time, what it contributes now, and the stored item.
A contribution that has not changed has no effect, so a correction made by hand stays.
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
from ..readers.diagnostics import ReadError, Tally, quoted
from ..readers.items import Column, Document, Series
from ..readers.series.merging import Fragment, OtherFile, combined, merge
from . import collections, contributions, membership, redaction
from .collections import Collection
from .contributions import CollectedFile, StoredContribution
from .items import InputSpec, load_series
from .membership import Added

BATCH_SIZE = 2_000

Content = UUID | Fragment
"""A document's hash, or a series' rows and texts."""


def is_training_data(db: Connection, collection_id: int) -> bool:
    """Whether any model learned from the collection, or a schedule learns from it."""
    uses = (exists().where(t.c.collection_id == collection_id) for t in (schedules, versions))
    return bool(db.scalar(select(or_(*uses))))


@dataclass
class _Item:
    """The state of one id of the collection, while contributions are applied to it."""

    content: Content | None = None
    superseded: list[Content] = field(default_factory=list)
    """Its earlier contents, if it was last replaced or removed by a person."""
    contributions: list[StoredContribution] = field(default_factory=list)
    document: Document | None = None


@dataclass
class CollectionSync:
    """Applies one run's files to a collection. The caller holds the collection's lock."""

    db: Connection
    collection: Collection
    keeps_items: bool
    """Whether an item stays when its file no longer has it, as it does in training data."""
    known: Mapping[str, CollectedFile]
    stamps: Mapping[str, str]
    """The stamp of each file that this run read, oldest first."""
    present: Set[str]
    """The paths of all files that are in the folders now."""
    problems: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    _outdated: Tally = field(default_factory=Tally)
    _overwritten: Tally = field(default_factory=Tally)

    def apply(self, groups: Iterable[tuple[str, Sequence[Contribution]]]) -> Added:
        """Apply contributions that are grouped by their item's id, and count the changes."""
        ages = {path: age for age, path in enumerate(self.stamps)}
        new = replaced = removed = unchanged = 0
        columns = self.collection.columns
        for batch in batched(groups, BATCH_SIZE, strict=False):
            held = self._load(batch)
            before = {name: (item.content, [*item.contributions]) for name, item in held.items()}
            for name, incoming in batch:
                self._apply_to_item(
                    name, held[name], sorted(incoming, key=lambda entry: ages[entry.path])
                )
            self._save_contributions(
                held, [entry for _, given in before.values() for entry in given]
            )
            changed = {n: item for n, item in held.items() if item.content != before[n][0]}
            arriving = [self._item(name, item) for name, item in changed.items() if item.content]
            added = membership.add(self.db, self.collection, arriving, replace=True, by_file=True)
            leaving = [name for name, item in changed.items() if not item.content]
            removed += membership.remove(self.db, self.collection, leaving, by_file=True)
            new, replaced = new + added.new, replaced + added.replaced
            unchanged += sum(bool(i.content) for i in held.values()) - added.new - added.replaced
            columns = _with_attributes_checked(columns, arriving)
        if columns != self.collection.columns:
            collections.change(self.db, self.collection.id, columns=list(map(asdict, columns)))
        return Added(new, replaced, unchanged, self._notes(), removed)

    def _apply_to_item(self, name: str, item: _Item, incoming: list[Contribution]) -> None:
        changes = []
        for contribution in incoming:
            path, new = contribution.path, _content(contribution)
            old = self._last(item, path, new)
            if old and new and _same(old.content, new):
                item.contributions[item.contributions.index(old)] = old._replace(path=path)
            elif new and not old and self._was_seen_before(name, item, path, new):
                item.contributions.insert(
                    0, StoredContribution(path, contribution.name, contribution.key, new)
                )
            elif old or new:
                changes.append((contribution, old, new))
        if self.collection.kind == "corpus":
            # A file gives up an id before another file takes it.
            changes.sort(key=lambda change: change[1] is None)
        for contribution, old, new in changes:
            was_held = item.content is not None
            try:
                if self.collection.kind == "corpus":
                    self._change_document(item, contribution, old)
                else:
                    self._change_series(name, item, contribution, old)
            except ReadError as error:
                self.problems[contribution.path].append(
                    f"{contribution.path}: {quoted(name)} {error}"
                )
                continue
            item.contributions = [entry for entry in item.contributions if entry != old]
            if new:
                item.contributions.append(
                    StoredContribution(contribution.path, contribution.name, contribution.key, new)
                )
            if was_held and item.content is None:
                # The item has left, and a file that is gone must not bring it back.
                item.contributions = [
                    entry for entry in item.contributions if entry.path in self.present
                ]

    def _last(self, item: _Item, path: str, new: Content | None) -> StoredContribution | None:
        """What the file contributed last time, under this path or one that it was moved from."""
        same_path = (entry for entry in item.contributions if entry.path == path)
        moved = (
            entry
            for entry in item.contributions
            if entry.path not in self.present
            and self.known[entry.path].has_size_and_time_of(self.stamps[path])
            and new is not None
            and _same(entry.content, new)
        )
        return next(same_path, None) or next(moved, None)

    def _was_seen_before(self, name: str, item: _Item, path: str, new: Content) -> bool:
        """Whether a file's first contribution is content that the collection has had already."""
        known = self.known.get(path, CollectedFile())
        if known.is_from_first_release and known.has_size_and_time_of(self.stamps[path]):
            return True
        # If a file that was imported before gains an item, that is a real change.
        has_changed = known.stamp is not None and not known.is_from_first_release
        if has_changed or (item.content and _within(new, item.content)):
            return False
        if is_outdated := any(_within(new, earlier) for earlier in item.superseded):
            self._outdated.add(name)
        return is_outdated

    def _change_document(
        self, item: _Item, contribution: Contribution, old: StoredContribution | None
    ) -> None:
        others = [
            entry.path
            for entry in item.contributions
            if entry != old and entry.path in self.present
        ]
        if not isinstance(contribution.content, Document):
            item.content = item.content if others else None
            return
        new = membership.item_id(contribution.content)
        is_same_file = (
            old or self.known.get(contribution.path, CollectedFile()).is_from_first_release
        )
        if item.content not in (None, new) and not is_same_file and (self.keeps_items or others):
            owner = others[0] if others else self.collection.name
            raise ReadError(
                f"is in {owner} already, with other content. Give each its own id, or first: "
                f"potka corpus remove {self.collection.name} --id ID"
            )
        item.content, item.document = new, contribution.content

    def _change_series(
        self, name: str, item: _Item, contribution: Contribution, old: StoredContribution | None
    ) -> None:
        assert not isinstance(contribution.content, Document)
        new = contribution.content or Fragment()
        before = redaction.restored(_fragment(old and old.content), new)
        rivals = [
            OtherFile(
                redaction.without_hashes(_fragment(entry.content)), entry.path in self.present
            )
            for entry in item.contributions
            if entry != old
        ]
        stored = _fragment(item.content)
        if stored.rows and not old and new.within(stored):
            return
        if not stored.rows and not contribution.content:
            return
        try:
            if stored.rows:
                merged = merge(stored, before, new, rivals, keeps=self.keeps_items)
            else:
                merged = combined([*(rival.fragment for rival in rivals), new])
            if not merged.rows:
                merged = combined(rival.fragment for rival in rivals if rival.is_present)
        except ReadError as error:
            raise ReadError(f"cannot be merged with the stored series: {error}") from None
        if not old and not Fragment(stored.rows).within(merged):
            self._overwritten.add(name)
        item.content = merged if merged.rows else None

    def _load(self, batch: Sequence[tuple[str, Sequence[Contribution]]]) -> dict[str, _Item]:
        held = {name: _Item() for name, _ in batch}
        query = select(*members.c["name", "item_id", "removed", "removed_by_file"])
        query = query.filter_by(collection_id=self.collection.id).order_by(members.c.added)
        history = self.db.execute(query.where(contributions.any_of(members.c.name, held))).all()
        by_hand = {row.name: not row.removed_by_file for row in history if row.removed}
        wanted = [row for row in history if not row.removed or by_hand[row.name]]
        contents: list[Any] = [row.item_id for row in wanted]
        if self.collection.kind == "dataset":
            series = load_series(self.db, contents, InputSpec(columns=self.collection.columns))
            contents = [as_fragment(entry, f"a row of {self.collection.name}") for entry in series]
        for row, content in zip(wanted, contents, strict=True):
            if row.removed:
                held[row.name].superseded.append(content)
            else:
                held[row.name].content = content
        # Texts are recorded under their key, which is not always the series' id.
        names = {name: {name, *(entry.key for entry in incoming)} for name, incoming in batch}
        stored = contributions.load(self.db, self.collection.id, set().union(*names.values()))
        for name, item in held.items():
            item.contributions = [
                entry for known_as in sorted(names[name]) for entry in stored[known_as]
            ]
        return held

    def _save_contributions(
        self, held: Mapping[str, _Item], before: list[StoredContribution]
    ) -> None:
        after = {
            (entry.path, entry.name): entry
            for item in held.values()
            for entry in item.contributions
        }
        contributions.replace(self.db, self.collection.id, before, list(after.values()))

    def _item(self, name: str, item: _Item) -> Document | Series:
        return item.document or as_series(name, _fragment(item.content), self.collection.columns)

    def _notes(self) -> list[str]:
        cases = {
            "Kept as a person left them, since the files have earlier versions": self._outdated,
            "A new file replaced stored rows of": self._overwritten,
        }
        return [f"{what}: {examples}." for what, examples in cases.items() if examples.count]


def _content(contribution: Contribution) -> Content | None:
    content = contribution.content
    return membership.item_id(content) if isinstance(content, Document) else content


def _fragment(content: Content | None) -> Fragment:
    return content if isinstance(content, Fragment) else Fragment()


def _same(stored: Content, new: Content) -> bool:
    if isinstance(stored, Fragment) and isinstance(new, Fragment):
        return redaction.restored(stored, new).same_as(new)
    return stored == new


def _within(part: Content, whole: Content) -> bool:
    return part.within(_fragment(whole)) if isinstance(part, Fragment) else part == whole


def _with_attributes_checked(
    columns: tuple[Column, ...], arriving: Sequence[Document | Series]
) -> tuple[Column, ...]:
    """The columns, where any that varies within a new series is no longer an attribute."""
    tables = [item.rows for item in arriving if isinstance(item, Series)]
    return tuple(
        replace(column, attribute=False)
        if column.attribute and any(row[index] != rows[0][index] for rows in tables for row in rows)
        else column
        for index, column in enumerate(columns)
    )
