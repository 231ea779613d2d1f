"""Learns which facts the numbers in texts state, by expectation-maximisation.

The model combines the words around a number with its distance from each fact. A cell may be given
roughly. A computed fact or another unit is accepted only if it is nearly always exact.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..association import log_likelihood_ratio
from ..columns.number_format import Bound, NumberFormat, fit_number_format
from ..columns.quantities import Number, Quantity
from ..matrices import Floats
from ..settings import Thresholds
from ..tokens import fold, is_word, tokenize
from .aggregates import aggregates_in_context
from .contexts import LeaveOneOut, fit_contexts
from .mentions import NO_FACT, MentionFinder, TrainingPair, ValueMention, softmax
from .numbers import NO_FACT_WEIGHT, ErrorModel, FigureArrays, Gaps

_FACTORS = (10, 100, 1e3, 1e6, 1e9, 60, 3.6, 1.852, 1.944, 2.237, 1.609, 1.151, 3.281, 25.4, 2.54)
UNITS = [
    *((factor**power, 0.0) for factor in (*_FACTORS, 2.205) for power in (1, -1)),
    (1.8, 32.0),
    (1 / 1.8, -32 / 1.8),
    (1.0, -273.15),
]
"""The scale and shift between common units. Any other steady gap is taken for a bias."""
ITERATIONS = 15
PERMUTATIONS = 8
MIN_EXACT_SHARE = 0.9
"""The share of its mentions that a computed fact or a conversion must give to the last digit."""
EXACT_COLUMN_SHARE = 0.99
"""A column is exact if this share of its mentions gives a cell to the last digit."""
MIN_DISTINCT_GAIN = 0.3
"""The least gain in log-likelihood per mention for keeping one of two collinear columns."""
MIN_MENTIONS = 3
"""The fewest mentions of a quantity, a minus word or a bound."""


class CorpusFigures(NamedTuple):
    """The figures of all texts, each with its text and its context features."""

    arrays: FigureArrays
    pairs: list[TrainingPair]
    around: list[list[str]]


class QuantityFit(NamedTuple):
    """The result of one run of expectation-maximisation."""

    errors: dict[int, ErrorModel]
    shares: Floats
    """For each figure, the probability that it states each quantity, and last that it states
    none."""
    ranges: dict[str, float]
    likelihood: float


def fit_quantities(
    finder: MentionFinder,
    pairs: Sequence[TrainingPair],
    labels: Sequence[Sequence[ValueMention]],
    evidence: Thresholds,
) -> None:
    """Fit the finder's models of numbers, in place. The quantities that texts give become
    `literal`."""
    finder.notation = fit_number_format(pair.tokens for pair in pairs)
    found = _figures(finder, pairs, labels)
    if not found.pairs or not any(isinstance(type_, Quantity) for type_ in finder.types):
        return
    if minus := _word_for_minus(finder, found):
        finder.notation = replace(finder.notation, minus=minus)
        found = _figures(finder, pairs, labels)
    cells = [
        i for i, t in enumerate(finder.types) if isinstance(t, Quantity) and _is_cell(t, pairs)
    ]
    computed = _plausible(finder, found.arrays, cells, evidence)
    computed = sorted(
        {*computed, *aggregates_in_context(finder, found.arrays, found.around, cells, evidence)}
    )
    fit = _select(finder, found, cells, computed, evidence)
    if bounds := tuple(_bounds(finder, found, list(fit.errors))):
        finder.notation = replace(finder.notation, bounds=bounds)
        found = _figures(finder, pairs, labels)
        stated, computed = (
            [i for i in indices if i in fit.errors] for indices in (cells, computed)
        )
        fit = _select(finder, found, stated, computed, evidence)
    # A converted column replaces the original, so that each column has one type.
    columns = {finder.types[index].expression: index for index in cells}
    for index, errors in fit.errors.items():
        column = columns.get(finder.types[index].expression, index)
        finder.types[column], finder.errors[column] = finder.types[index], errors
        finder.types[column].literal = True
    classes = [columns.get(finder.types[i].expression, i) for i in fit.errors]
    contexts = fit_contexts(found.around, fit.shares, [*classes, NO_FACT])
    finder.contexts |= contexts
    finder.ranges = fit.ranges


def _is_cell(type_: Quantity, pairs: Sequence[TrainingPair]) -> bool:
    return any(type_.name == column.name for column in pairs[0].table.series.columns)


def _figures(
    finder: MentionFinder, pairs: Sequence[TrainingPair], labels: Sequence[Sequence[ValueMention]]
) -> CorpusFigures:
    found = [
        (figure, pair, around)
        for pair, text_labels in zip(pairs, labels, strict=True)
        for figure, around in finder.figures(*pair, text_labels)
    ]
    arrays = FigureArrays([(figure, pair.table) for figure, pair, _ in found])
    counts = Counter(f"{number:g}" for number in arrays.middle.tolist())
    total = len(found) + 200
    finder.frequencies = {number: n / total for number, n in counts.items() if n > 1}
    finder.frequencies[""] = 1 / total
    return CorpusFigures(arrays, [pair for _, pair, _ in found], [around for _, _, around in found])


def _word_for_minus(finder: MentionFinder, found: CorpusFigures) -> str | None:
    """The word, if there is one, after which a number is the negative of a cell."""
    signed = [t for t in finder.types if isinstance(t, Number) and t.cuts[0] < 0]
    cells = [found.arrays.cells(type_) for type_ in signed]
    negated, plain = (
        np.any([found.arrays.gives(sign * values) for values in cells], axis=0) for sign in (-1, 1)
    )
    votes: dict[str, list[bool]] = defaultdict(list)
    for index, (figure, pair) in enumerate(zip(found.arrays.figures, found.pairs, strict=True)):
        if signed and figure.start and figure.low > 0 and not figure.joiner:
            votes[fold(pair.tokens[figure.start - 1])].append(negated[index] and not plain[index])
    words = [
        w
        for w, flags in votes.items()
        if is_word(w) and sum(flags) > max(len(flags) / 2, MIN_MENTIONS)
    ]
    # The word must precede a large share of all negated numbers, which "fell" does not.
    best = max(words, key=lambda word: sum(votes[word]), default=None)
    return (
        f"{best} "
        if best and sum(votes[best]) > MIN_EXACT_SHARE / 2 * sum(map(sum, votes.values()))
        else None
    )


def _plausible(
    finder: MentionFinder, arrays: FigureArrays, cells: Sequence[int], thresholds: Thresholds
) -> list[int]:
    """The computed facts and conversions that explain more leftover figures than chance would.

    Each column's best conversion is added to the finder's types.
    """
    explained = arrays.is_bound.copy()
    for index in cells:
        explained |= arrays.gives(arrays.cells(finder.quantity(index)))
    others = np.random.default_rng(0).permutation(len(explained))

    def evidence(values: Floats) -> float:
        actual, foreign = (
            arrays.gives(compared) for compared in (values, values.T.take(others, axis=1).T)
        )
        hits, chance = (actual & ~explained).sum(), (foreign & ~explained).sum()
        if hits < thresholds.recall * actual.sum():
            return 0
        trials = (~explained).sum()
        return float(log_likelihood_ratio(hits, trials, (chance + 1) / (trials + 2)))

    for type_ in [finder.types[index] for index in cells]:
        if isinstance(type_, Number):
            values = arrays.cells(type_)
            scale, shift = max(UNITS, key=lambda unit: evidence(values * unit[0] + unit[1]))
            finder.types.append(replace(type_, scale=scale, shift=shift))
    return [
        index
        for index, type_ in enumerate(finder.types)
        if isinstance(type_, Quantity) and index not in cells
        if evidence(arrays.cells(type_)) > thresholds.evidence
    ]


def _select(
    finder: MentionFinder,
    found: CorpusFigures,
    cells: list[int],
    computed: list[int],
    thresholds: Thresholds,
) -> QuantityFit:
    """Backward selection: fit all quantities, drop those that the texts do not support, and
    repeat."""
    arrays, chance = found.arrays, found.arrays.chance(finder.frequencies)
    marks = LeaveOneOut(found.around)
    values = {index: arrays.cells(finder.quantity(index)) for index in (*cells, *computed)}
    gaps = {index: arrays.compare(cells) for index, cells in values.items()}
    errors = {
        index: ErrorModel(ranged=_is_ranged(arrays, quantity_cells))
        for index, quantity_cells in values.items()
    }
    for index in cells:
        if isinstance(type_ := finder.quantity(index), Number):
            errors[index] = errors[index]._replace(near=0.5, scale=0.2 * type_.spread * type_.scale)
    while True:
        fit, priors = _run_em(arrays, marks, chance, gaps, errors)
        rejected: dict[int, float] = {}
        for n, (index, model) in enumerate(errors.items()):
            expected = (priors.argmax(axis=1) == n) & (fit.shares.sum(axis=1) > 0.5)
            exact = gaps[index].gives[expected].sum()
            # Reject a quantity that no context predicts: it only collects another's near misses.
            singled_out = expected.sum() >= max(fit.shares[:, n].sum() / 2, MIN_MENTIONS)
            gain = float(_gain(arrays, chance, values[index], model) @ fit.shares[:, n])
            if index in cells and isinstance(finder.types[index], Number):
                is_stated = gain >= thresholds.evidence
            else:
                is_stated = exact >= MIN_EXACT_SHARE * expected.sum()
            # A column has one unit.
            twins = [
                m for m, i in enumerate(errors) if finder.types[i].fact is finder.types[index].fact
            ]
            singled_out &= n == max(twins, key=lambda m: fit.shares[:, m].sum())
            if not (singled_out and is_stated):
                rejected[index] = gain
        # Of two collinear columns, one may only be collecting the other's near misses.
        for n, index in enumerate(errors) if not rejected else ():
            rest = {other: model for other, model in errors.items() if other != index}
            if errors[index].near > 0.5 and any(_collinear(values[index], values[i]) for i in rest):
                loss = fit.likelihood - _run_em(arrays, marks, chance, gaps, rest)[0].likelihood
                if loss < MIN_DISTINCT_GAIN * fit.shares[:, n].sum():
                    rejected[index] = loss
        if not rejected:
            return fit
        worst = sorted(rejected, key=rejected.__getitem__)
        # Collinear columns share their mentions, so drop only the more biased one at a time.
        twins = [i for i in worst if i == worst[0] or _collinear(values[i], values[worst[0]])]
        dropped = [max(twins, key=lambda index: abs(errors[index].bias))]
        for index in (i for i in worst if rejected[i] < thresholds.evidence and i not in twins):
            if not any(_collinear(values[index], values[i]) for i in dropped):
                dropped.append(index)
        for index in dropped:
            del errors[index]


def _run_em(
    arrays: FigureArrays,
    marks: LeaveOneOut,
    chance: Floats,
    gaps: Mapping[int, Gaps],
    errors: dict[int, ErrorModel],
) -> tuple[QuantityFit, Floats]:
    """Update `errors` in place. Return the fit, and each figure's class probabilities by
    context."""
    ranges: dict[str, float] = {}
    priors = np.full((len(chance), len(errors) + 1), 1 / (len(errors) + 1))
    for _ in range(ITERATIONS):
        parts = [arrays.likelihoods(gaps[index], model, chance) for index, model in errors.items()]
        fits = [total for total, _, _ in parts]
        joint = priors * np.array([*fits, NO_FACT_WEIGHT * chance]).T
        totals = joint.sum(axis=1)
        weights = arrays.split(totals, ranges)
        shares = joint * (weights / totals)[:, None]
        ranges = _range_priors(arrays, weights)
        priors = softmax(np.asfortranarray(marks.logits(shares)))
        for n, (index, (total, exact, near)) in enumerate(zip(errors, parts, strict=True)):
            if errors[index].near:
                scale = (shares[:, n] / total)[:, None]
                errors[index] = _errors(
                    arrays, gaps[index], errors[index], exact * scale, near * scale
                )
    likelihood = float(weights @ np.log(totals))
    return QuantityFit(errors, shares, ranges, likelihood), priors


def _collinear(first: Floats, other: Floats) -> bool:
    both = np.isfinite(first + other) if first.shape == other.shape else np.zeros(1, dtype=bool)
    if not both.any() or not np.ptp(first[both]) or not np.ptp(other[both]):
        return False
    return bool(np.corrcoef(first[both], other[both])[0, 1] > MIN_EXACT_SHARE)


def _is_ranged(arrays: FigureArrays, cells: Floats) -> bool:
    """Whether the middles of number pairs give the cells more often than either of their ends."""
    exact = arrays.gives(cells)
    first, middle, last = (exact[arrays.ranges + side] for side in (-1, 0, 1))
    # In "from 8 to 13 degrees", both ends are cells. That the middle is one too is chance.
    return bool((middle & ~(first & last)).sum() > MIN_EXACT_SHARE * max(first.sum(), last.sum()))


def _gain(arrays: FigureArrays, chance: Floats, cells: Floats, errors: ErrorModel) -> Floats:
    """For each figure, the log of how much better its own series explains it than others do."""
    rng = np.random.default_rng(0)
    others = (cells.T.take(rng.permutation(len(cells)), axis=1).T for _ in range(PERMUTATIONS))
    actual, *shuffled = (
        arrays.likelihoods(arrays.compare(c), errors, chance).total for c in (cells, *others)
    )
    foreign = np.mean(shuffled, axis=0)
    return np.asarray(np.log(actual / (foreign + actual / PERMUTATIONS)))


def _errors(
    arrays: FigureArrays, compared: Gaps, old: ErrorModel, exact: Floats, near: Floats
) -> ErrorModel:
    """The M step: an error model from each figure's posterior over rows, exact and inexact."""
    gaps, weights = np.where(np.isinf(compared.gaps), 0, compared.gaps), near + 1e-12
    bias = float(np.average(gaps, weights=weights))
    scale = float(np.average(np.abs(gaps - bias), weights=weights))
    digits = np.bincount(arrays.digit, near.sum(axis=1), minlength=10) + 1
    share = near.sum() / (near.sum() + exact[~arrays.is_bound].sum() + 1e-9)
    # Where a column's cells lie close together, near misses of several can outweigh an exact hit.
    mentions = (exact + near).sum(axis=1)
    if mentions[compared.gives].sum() > EXACT_COLUMN_SHARE * mentions.sum():
        share, bias = 0.0, 0.0
    precision = float(np.average(arrays.precision, weights=weights.sum(axis=1)))
    return ErrorModel(
        max(float(share), 1e-6),
        max(scale, precision / 2),
        bias,
        old.ranged,
        tuple(digits / digits.sum()),
    )


def _range_priors(arrays: FigureArrays, weights: Floats) -> dict[str, float]:
    joined = defaultdict(list)
    for joiner, weight in zip(arrays.joiners, weights[arrays.ranges].tolist(), strict=True):
        joined[joiner].append(weight)
    return {
        joiner: float((sum(joined_weights) + 0.1) / (len(joined_weights) + 1))
        for joiner, joined_weights in joined.items()
    }


def _bounds(finder: MentionFinder, found: CorpusFigures, indices: Sequence[int]) -> Iterator[Bound]:
    """The language's phrases for bounds that occur with the same few numbers whatever the cell."""
    arrays = found.arrays
    exact = [arrays.gives(arrays.cells(finder.quantity(index))) for index in indices]
    ranged = {index + side for index in arrays.ranges for side in (-1, 0, 1)}
    for phrase, upper in found.pairs[0].table.language.bounds.items():
        before, after = (tuple(map(fold, tokenize(words))) for words in phrase.split("_"))
        notation = NumberFormat(bounds=(Bound(before, after, upper),))
        uses = [
            index
            for index, (figure, pair) in enumerate(zip(arrays.figures, found.pairs, strict=True))
            if index not in ranged and notation.bound(pair.tokens, figure.numeral)
        ]
        repeated = sum(count for _, count in Counter(arrays.middle[uses]).most_common(2))
        if repeated >= max(MIN_MENTIONS, 2 / 3 * len(uses)) and all(
            e[uses].mean() < MIN_EXACT_SHARE for e in exact
        ):
            yield notation.bounds[0]
