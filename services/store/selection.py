"""Create a corpus from part of another. They share items, so nothing is copied or parsed again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

from sqlalchemy import ColumnElement, Connection, Select, func, insert, literal, or_, select

from ...schema.tables import collections as collection_rows
from ...schema.tables import items, members, parses
from ..errors import InputError
from . import collections
from .collections import Collection
from .database import analyze
from .items import InputSpec, among, split_members
lazy from ..evaluation.splits import split as divide


@dataclass(frozen=True)
class Criteria:
    """Conditions that a document must all meet. Case is ignored, and a|b matches either."""

    contains: Sequence[str] = ()
    lacks: Sequence[str] = ()
    lemmas: Sequence[str] = ()
    """Each is a sequence of lemmas, which finds a phrase in any inflection."""
    lacks_lemmas: Sequence[str] = ()
    min_sentences: int | None = None
    max_sentences: int | None = None
    fields: Mapping[str, str] = field(default_factory=dict)

    @property
    def needs_parses(self) -> bool:
        return bool(self.lemmas or self.lacks_lemmas or self.min_sentences or self.max_sentences)


@dataclass(frozen=True)
class Split:
    """A random split: the share for the new corpus, and the name of any corpus for the rest."""

    share: float
    rest: str | None
    matched: bool
    """Whether both parts get the same distribution of lengths."""
    seed: int


def select_into(
    db: Connection, source: Collection, name: str, criteria: Criteria, split: Split | None
) -> dict[str, int]:
    """Create the new corpus, or the two of a split. Returns the size of each, by name."""
    input_spec = InputSpec(parser=source.parser)
    chosen = _matching(source, input_spec, criteria)
    parts = {name: chosen}
    if split:
        ids = db.scalars(chosen.with_only_columns(items.c.id).order_by(items.c.id)).all()
        halves = divide(split_members(db, ids, input_spec), split.share, split.seed, split.matched)
        by_key = {id.int: id for id in ids}
        parts = {
            part: chosen.where(among([by_key[member.key] for member in half]))
            for part, half in zip((name, split.rest), halves, strict=True)
            if part is not None
        }
    return {part: _create(db, source, part, held) for part, held in parts.items()}


def _matching(
    source: Collection, input_spec: InputSpec, criteria: Criteria
) -> Select[*tuple[Any, ...]]:
    def parsed(column: ColumnElement[Any]) -> ColumnElement[Any]:
        query = select(column).filter_by(source=items.c.source, parser_id=input_spec.parser_id)
        return query.scalar_subquery()

    def has(haystack: ColumnElement[str], needles: Sequence[str]) -> ColumnElement[bool]:
        composed = (normalize("NFC", needle) for needle in needles)
        return or_(*(func.strpos(func.lower(haystack), func.lower(n)) > 0 for n in composed))

    def has_lemmas(phrases: str) -> ColumnElement[bool]:
        return has(lemmas, ["\t".join(["", *phrase.split(), ""]) for phrase in phrases.split("|")])

    def field_value(name: str) -> ColumnElement[Any]:
        built_in = {
            "id": items.c.name,
            "group": items.c.group_name,
            "rating": func.text(items.c.rating),
        }
        return built_in.get(name, items.c.fields[name].astext)

    text = func.translate(items.c.text, "\n", " ")
    lemmas = "\t" + func.replace(parsed(parses.c.lemmas), "\n", "\t\t", type_=parses.c.lemmas.type)
    lemmas += "\t"
    where = [
        *(has(text, string.split("|")) for string in criteria.contains),
        *(~has(text, string.split("|")) for string in criteria.lacks),
        *(has_lemmas(phrase) for phrase in criteria.lemmas),
        *(~has_lemmas(phrase) for phrase in criteria.lacks_lemmas),
        *(field_value(name) == value for name, value in criteria.fields.items()),
    ]
    if criteria.min_sentences:
        where.append(parsed(parses.c.sentences) >= criteria.min_sentences)
    if criteria.max_sentences:
        where.append(parsed(parses.c.sentences) <= criteria.max_sentences)
    return source.snapshot.select(members.c.name, members.c.item_id, members.c.position).where(
        *where
    )


def _create(db: Connection, source: Collection, name: str, held: Select[*tuple[Any, ...]]) -> int:
    if collections.lookup(db, name):
        raise InputError(f"{name!r} exists already. Choose another name, or remove it first.")
    inherited = collection_rows.c[
        "language", "parser", "parser_id", "grid_settings_id", "grid_potka", "reading"
    ]
    values = db.execute(select(*inherited).filter_by(id=source.id)).mappings().one()
    corpus = collections.lock(db, name, "corpus", revision=1, **values)
    rows = held.add_columns(literal(corpus.id), literal(corpus.revision))
    into = ["name", "item_id", "position", "collection_id", "added"]
    db.execute(insert(members).from_select(into, rows))
    size = collections.count(db, corpus.snapshot)
    if not size:
        raise InputError(f"No document of {source.name} would be in {name!r}, so nothing was made.")
    analyze(db, size, "members")
    return size
