"""An excerpt of a document around its likeliest finding, with the excerpt's entity grid."""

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
    """A document with all that a ranker computed for it."""

    id: str
    score: float
    parse: Parse
    links: Sequence[float | None]
    features: Sequence[float]
    findings: Sequence[Finding] | None = None
    """None if the ranker cannot check."""


class ExcerptRow(NamedTuple):
    """One sentence of an excerpt, with its row of the grid."""

    number: int
    text: str
    roles: str
    link: float | None
    """The strength of the link from the previous sentence."""
    finding: Finding | None


class Excerpt(NamedTuple):
    """The rows of an excerpt, the entities shown, and the number of those left out."""

    entities: list[str]
    more_entities: int
    lines: list[ExcerptRow]


def excerpt(document: ScoredDocument, settings: GridSettings) -> Excerpt:
    """The sentences around the likeliest finding, or around the weakest link if there is none."""
    findings = {finding.sentence: finding for finding in document.findings or ()}
    likeliest = max(findings, key=lambda number: findings[number].probability, default=None)
    links = [np.inf if link is None else link for link in document.links]
    centre = likeliest or int(np.argmin(links)) + 2
    start = max(0, min(centre - 1 - SENTENCES // 2, len(document.parse) - SENTENCES))
    sentences = document.parse[start : start + SENTENCES]
    grid = build_grid(sentences, settings)
    columns = grid.columns()
    shown = _columns_to_show(columns)
    lines = []
    for row, sentence in enumerate(sentences):
        link = document.links[start + row - 1] if row else None
        number = start + row + 1
        roles = "".join(columns[n][row] for n in shown)
        lines.append(ExcerptRow(number, sentence.text, roles, link, findings.get(number)))
    return Excerpt([grid.entities[n] for n in shown], len(columns) - len(shown), lines)


def _columns_to_show(columns: Sequence[str]) -> list[int]:
    """The indices of the most mentioned entities. Ties are spread over the sentences."""
    seen: Counter[int] = Counter()
    keys = []
    for number, column in enumerate(columns):
        seen[opening := len(column.lstrip("-"))] += 1
        keys.append((column.count("-"), seen[opening], number))
    return sorted(number for *_, number in sorted(keys)[:ENTITIES])
