"""Learns which categories, directions and dates the texts spell out, and how."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...languages.compass import POINT, POINTS
from ...readers.items import members
from ..association import log_likelihood_ratio
from ..columns.categories import LETTER_CASES, Category, shape
from ..columns.directions import Direction
from ..columns.types import AnyType
from ..sampling import sampled
from ..settings import Thresholds
from ..tokens import spell
from .contexts import fit_contexts
from .mentions import MentionFinder, TrainingPair, context_features

MIN_PRECISION = 2 / 3
"""A column is literal if this share of its values in the texts is true of the data. Otherwise they
are ordinary words there, such as "chance"."""
CODE_RATE = 0.1
"""A value is a code, such as "none", if it is spelled out at this share of the usual rate."""
FINE_POINTS = 0.02
"""Texts use sixteen points if at least this share of their directions need them."""


def fit_labels(
    types: list[AnyType], pairs: Sequence[TrainingPair], thresholds: Thresholds
) -> MentionFinder:
    """Fit a finder of the mentions other than numbers."""
    for index, type_ in enumerate(types):
        if isinstance(type_, Direction):
            types[index] = _fit_direction(type_, pairs, thresholds)
        elif type_.kind in ("category", "date"):
            type_.literal = True
    finder = MentionFinder(types)
    found = [list(finder.candidates(*pair)) for pair in pairs]
    hits: Counter[int] = Counter()
    misses: Counter[int] = Counter()
    spelled = defaultdict(list)
    around, owners = [], []
    for pair, candidates in zip(pairs, found, strict=True):
        true = [mention for mention, is_true in candidates if is_true]
        for mention, is_true in candidates:
            rivals = [m for m in true if m.start <= mention.start and mention.end <= m.end]
            if is_true:
                spelled[mention.type].append((pair, mention))
            is_given = any(pair.table.values(types[mention.type].fact))
            if is_given and rivals == ([mention] if is_true else []):
                (hits if is_true else misses)[mention.type] += 1
                if is_true:
                    around.append(context_features(finder.symbols(pair.tokens, ()), *mention[:2]))
                    owners.append(mention.type)
    for index, type_ in enumerate(types):
        if type_.kind in ("category", "date"):
            type_.literal = len(spelled[index]) >= 3 and hits[index] >= MIN_PRECISION * (
                hits[index] + misses[index]
            )
        if isinstance(type_, Category) and type_.literal:
            _fit_category(type_, pairs, [(p, m[:2], str(m.stated)) for p, m in spelled[index]])
    if len(kinds := sorted(set(owners))) > 1:
        finder.contexts = fit_contexts(around, np.equal.outer(owners, kinds), kinds)
    return finder


def _fit_category(
    type_: Category,
    pairs: Sequence[TrainingPair],
    found: Sequence[tuple[TrainingPair, tuple[int, int], str]],
) -> None:
    given: Counter[str] = Counter()
    for _, table in pairs:
        values = [value for value in table.values(type_.fact) if value is not None]
        given.update({m for value in values for m in value} if type_.listed else set(values))
    texts = {
        (id(pair), label)
        for pair, _, stated in found
        for label in (members(stated) if type_.listed else [stated])
    }
    spelled = Counter(label for _, label in texts)
    rate = sum(n * n / max(given[label], n) for label, n in spelled.items()) / spelled.total()
    # Values that differ only in their figures are spelled out alike.
    shapes, spelled = (Counter(map(shape, counts.elements())) for counts in (given, spelled))
    type_.codes = tuple(k for k, n in shapes.items() if spelled[k] < CODE_RATE * (rate * n - 3))
    # A yes-or-no column is not literal just because one of its values is an ordinary word.
    type_.literal = rate > CODE_RATE and (
        not type_.codes or sum(shape(k) not in type_.codes for k in given) > 1
    )
    written = [(spell(pair.tokens[slice(*span)]), stated) for pair, span, stated in found]
    type_.letter_case = max(
        LETTER_CASES,
        key=lambda case: sum(w.startswith(LETTER_CASES[case](label)) for w, label in written),
    )


def _fit_direction(
    type_: Direction, pairs: Sequence[TrainingPair], thresholds: Thresholds
) -> Direction:
    """The type with the names of compass points that agree best with the data, if any do."""
    language = type_.language
    letters = [language.points, *POINTS.values()]
    spellings = [tuple(map(case, names)) for names in letters for case in LETTER_CASES.values()]
    spellings += filter(None, map(language.point_names, " -"))
    sample = sampled(pairs, 500)
    others = np.random.default_rng(0).permutation(len(sample))

    def evidence(rival: Direction) -> float:
        found = hits = chance = 0
        for (tokens, table), other in zip(sample, others.tolist(), strict=True):
            actual, foreign = table.values(rival.fact), sample[other].table.values(rival.fact)
            for span in rival.find(tokens, actual):
                found += (size := span.end - span.start)
                hits += size * any(rival.miss(span.stated, value) <= POINT for value in actual)
                chance += size * any(rival.miss(span.stated, value) <= POINT for value in foreign)
        return float(log_likelihood_ratio(hits, found, (chance + 1) / (found + 2)))

    rivals = [replace(type_, names=names, literal=True) for names in dict.fromkeys(spellings)]
    scores = list(map(evidence, rivals))
    if max(scores) < thresholds.evidence:
        return type_
    best = rivals[scores.index(max(scores))]
    ends = [end for tokens, _ in sample for span in best.find(tokens, ()) for end in span.stated]
    fine = np.mean([round(float(end) / POINT) % 2 for end in ends])
    words = (token.strip() for tokens, _ in pairs for token in tokens)
    unsettled = Counter(word for word in words if word.casefold() in language.variable_winds)
    variable = max(unsettled, key=unsettled.__getitem__, default=None)
    return replace(best, stride=1 if fine > FINE_POINTS else 2, variable=variable)
