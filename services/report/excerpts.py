"""A document around its likeliest finding, with the entity grid of those sentences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..coherence.grid import build_grid
from ..coherence.settings import GridSettings
from ..models.findings import Finding
from ..parsing.parse import Parse

SENTENCES = 10
ENTITIES = 12


@dataclass(frozen=True)
class ScoredDocument:
    id: str
    score: float
    parse: Parse
    links: Sequence[float | None]
    features: Sequence[float]
    findings: Sequence[Finding] | None = None
    """None if the ranker cannot check."""


class ExcerptRow(NamedTuple):
    number: int
    text: str
    roles: str
    link: float | None
    """From the sentence above."""
    finding: Finding | None


class Excerpt(NamedTuple):
    entities: list[str]
    more_entities: int
    lines: list[ExcerptRow]


def excerpt(document: ScoredDocument, settings: GridSettings) -> Excerpt:
    """With no findings, it is around the weakest link. Any text has one, so that is not marked."""
    findings = {finding.sentence: finding for finding in document.findings or ()}
    likeliest = max(findings, key=lambda number: findings[number].probability, default=None)
    links = [np.inf if link is None else link for link in document.links]
    centre = likeliest or int(np.argmin(links)) + 2
    start = max(0, min(centre - 1 - SENTENCES // 2, len(document.parse) - SENTENCES))
    sentences = document.parse[start : start + SENTENCES]
    grid = build_grid(sentences, settings)
    columns = grid.columns()
    shown = _telling(columns)
    lines = []
    for row, sentence in enumerate(sentences):
        link = document.links[start + row - 1] if row else None
        number = start + row + 1
        roles = "".join(columns[n][row] for n in shown)
        lines.append(ExcerptRow(number, sentence.text, roles, link, findings.get(number)))
    return Excerpt([grid.entities[n] for n in shown], len(columns) - len(shown), lines)


def _telling(columns: Sequence[str]) -> list[int]:
    """The most mentioned entities, and among equals those of each sentence in turn."""
    seen: Counter[int] = Counter()
    keys = []
    for number, column in enumerate(columns):
        seen[opening := len(column.lstrip("-"))] += 1
        keys.append((column.count("-"), seen[opening], number))
    return sorted(number for *_, number in sorted(keys)[:ENTITIES])
