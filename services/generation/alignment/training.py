"""Fits the mention finder and the tolerances to texts and their data."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from math import floor
from typing import Any

import numpy as np

from ...errors import InputError
from ...languages.compass import POINT
from ..columns.base import FAR, Stated
from ..columns.directions import Direction
from ..columns.quantities import Number, Quantity
from ..columns.types import AnyType, column_types, computed_types
from ..settings import GeneratorSettings, Thresholds
from .labels import fit_labels
from .mentions import MentionFinder, TrainingPair, ValueMention
from .quantities import fit_quantities

COVERAGE = 0.9
"""The share of the mentions that a tolerance or a number of decimals must cover."""
LEEWAY_TAIL = 0.01
"""The share of the writers' numbers, on each side, that lies beyond the leeway."""
MAX_LEEWAY = 1.5
"""The widest leeway, in standard deviations."""


def fit_finder(
    pairs: Sequence[TrainingPair], settings: GeneratorSettings
) -> tuple[MentionFinder, list[list[ValueMention]]]:
    """Fit the finder, and return it with the mentions of each text."""
    tables = list(dict.fromkeys(pair.table for pair in pairs))
    types = column_types(tables)
    columns = len(types)
    finder = fit_labels([*types, *computed_types(types, tables)], pairs, settings.thresholds)
    labels = [finder.labels(*pair) for pair in pairs]
    fit_quantities(finder, pairs, labels, settings.thresholds)
    mentions = finder.with_numbers(pairs, labels)
    kept = [index for index, type_ in enumerate(finder.types) if index < columns or type_.literal]
    renumbered = {old: new for new, old in enumerate(kept)} | {-1: -1}
    finder.types = [finder.types[index] for index in kept]
    finder.contexts = {
        renumbered[i]: weights for i, weights in finder.contexts.items() if i in renumbered
    }
    finder.errors = {renumbered[index]: errors for index, errors in finder.errors.items()}
    mentions = [[m._replace(type=renumbered[m.type]) for m in found] for found in mentions]
    uses = defaultdict(list)
    for pair, of_text in zip(pairs, mentions, strict=True):
        for mention in of_text:
            uses[mention.type].append((pair, mention))
    for index, type_ in enumerate(finder.types):
        if isinstance(type_, Quantity):
            type_.notation = finder.notation
        if isinstance(type_, Quantity) and uses[index]:
            _fit_notation(type_, finder, index, uses[index], settings.thresholds)
        if isinstance(type_, Quantity | Direction) and uses[index]:
            _fit_tolerance(type_, uses[index], settings.thresholds)
    set_tolerances(finder.types, settings.tolerances)
    return finder, mentions


def set_tolerances(types: Sequence[AnyType], tolerances: Mapping[str, float]) -> None:
    """Replace learned tolerances with the user's, by column name."""
    graded = {type_.name: type_ for type_ in types if isinstance(type_, Number | Direction)}
    for name, tolerance in tolerances.items():
        if name not in graded:
            raise InputError(
                f'A tolerance is set for "{name}", which is no column of numbers or directions. '
                f"Those are: {', '.join(graded) or 'none'}."
            )
        graded[name].tolerance, graded[name].leeway = tolerance, (0, 0)


def _fit_notation(
    type_: Quantity,
    finder: MentionFinder,
    index: int,
    uses: Sequence[tuple[TrainingPair, ValueMention]],
    thresholds: Thresholds,
) -> None:
    written = [pair.tokens[mention.start : mention.end] for pair, mention in uses]
    numerals = [n for tokens in written for n in type_.notation.numerals(tokens, type_.language)]
    type_.scaled = any(numeral.exponent for numeral in numerals)
    numbers = [numeral.value for numeral in numerals if not numeral.exponent] or [1.0]
    # A few distinct round numbers, such as 10 and 20, may be all that the column holds.
    type_.decimals = next(
        (d for d in range(-6, 6) if np.mean([round(n, d) == n for n in numbers]) >= COVERAGE), 0
    )
    long = [
        t.strip() for tokens in written for t in tokens if len(t.strip()) > 3 and t[-1].isdecimal()
    ]
    type_.grouped = not any(token.isdecimal() for token in long)
    errors = finder.errors[index]
    type_.scatter = errors.scale * errors.near / type_.scale
    bias = errors.bias * errors.near / type_.scale
    notable = abs(bias) >= max(thresholds.tolerance * type_.spread, type_.unit)
    type_.bias = float(f"{bias:.3g}") if notable and errors.near > thresholds.usual else 0


def _fit_tolerance(
    type_: Quantity | Direction,
    uses: Sequence[tuple[TrainingPair, ValueMention]],
    thresholds: Thresholds,
) -> None:
    """Set the tolerance to the miss that most mentions keep within, up to the threshold."""
    stated: list[tuple[Stated, Any]] = []
    for (_, table), mention in uses:
        values = [value for value in table.values(type_.fact) if isinstance(value, float)]
        if values and isinstance(centre := type_.centre(mention.stated), float):
            nearest = min(values, key=partial(type_.miss, (centre, centre)))
            stated.append((mention.stated, nearest))
    usual = float(np.quantile([type_.miss(*pair) for pair in stated] or [0], COVERAGE))
    if isinstance(type_, Direction):
        type_.tolerance = max(POINT * type_.stride / 2, min(usual, POINT))
        misses = [type_.miss(*pair) for pair in stated] or [0]
        loosest = min(float(np.quantile(misses, 1 - 2 * LEEWAY_TAIL)), 2 * POINT)
        type_.leeway = loosest, loosest
        return
    units = floor(min(usual, thresholds.tolerance * type_.spread) / type_.unit + 1e-9)
    type_.tolerance = round(max(units, 0.5) * type_.unit, 9)
    type_.leeway = _leeway(type_, stated)
    exact = defaultdict(list)
    for ends, value in stated:
        low, high = map(float, ends)
        if high - low < FAR / 2 and not type_.scaled:
            is_centred = abs((low + high) / 2 - value - type_.bias) <= type_.unit / 2 + 1e-9
            exact[round((high - low) / type_.unit)].append(is_centred)
    centred = [width for width, flags in exact.items() if np.mean(flags) >= thresholds.precision]
    type_.centred = (0,) if type_.scaled else tuple(sorted(centred))


def _leeway(type_: Quantity, stated: Sequence[tuple[Stated, Any]]) -> tuple[float, float]:
    gaps = [value - min(max(value, float(ends[0])), float(ends[1])) for ends, value in stated]
    ends = np.quantile(gaps or [0], [LEEWAY_TAIL, 1 - LEEWAY_TAIL], method="nearest") * [-1, 1]
    # Writers who are nearly always exact get no leeway for their few mistakes.
    is_loose = np.mean(np.abs(gaps or [0]) > type_.unit / 2 + 1e-9) > 1 - COVERAGE
    if not is_loose:
        return 0.0, 0.0
    below, above = ends.clip(0, MAX_LEEWAY * type_.spread).round(9).tolist()
    return below, above
