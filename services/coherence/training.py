"""Training: texts against their own reorderings, or better-rated texts against worse."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..parsing.parse import Text
from .arrays import Orders
from .calibration import Specimen, calibrate, opening
from .checking.checker import Checker
from .checking.detectors import fit_detectors
from .examples import Unit, by_family, good_texts, rivals
from .features import Description, Features, learns
from .folds import Folds
from .orders import random_moves, shuffles, swaps
from .passage import Passage
from .ratings import Rivals, fit_ratings
from .scorer import Preferences, Scorer, fit_scorer
from .settings import RankerSettings

MOST_TOKENS = 300_000
MOST_SENTENCES = 15_000
"""That feature groups learn from."""
MOST_CELLS = 7_000_000
"""Pairs times features, for the SVM. With the two above it bounds memory and time."""
HARD_NEGATIVES = 30
"""Of each kind, for each text."""
OPENINGS = 200
FEW_TEXTS = 30


HeldOut = Iterator[tuple[Unit, Features, int]]
"""Each unit, with groups that have not learned from it, and its fold in the search for C."""


class Trained(NamedTuple):
    features: Features
    scorer: Scorer
    cost: float
    notes: list[str]
    checker: Checker | None = None


def train(texts: Sequence[Text], settings: RankerSettings) -> Trained:
    units = (rivals if settings.from_ratings else good_texts)(texts, settings)
    usable = sum(map(len, units))
    if learns(settings):
        units = _affordable(units, settings.folds)
        if not settings.from_ratings:
            units = by_family(units)
    folds = Folds(units, settings.folds)
    good = Folds([[p for p in unit if p.lead >= 0] for unit in units], settings.folds)
    checks = "findings" in settings.active_groups
    detectors = fit_detectors(good, settings) if checks else [{}] * (folds.count + 1)
    # On the texts that it learned from a group is too good to be true, and the SVM would trust it.
    *held_out, features = (
        Features.learn([folds.passages[at] for at in used], settings, own)
        for used, own in zip(folds.held_in(), detectors, strict=True)
    )
    fit = _fit_ratings if settings.from_ratings else _fit_orders
    trained = fit(_out_of_fold(units, held_out), features)
    trained.notes.extend(_cautions(len(texts), usable, len(folds.passages), settings))
    if not checks:
        return trained
    held_out = [Features(own.learned, settings, trained.features.ends) for own in held_out]
    return trained._replace(checker=Checker.fit(good, held_out, trained.scorer))


def _affordable(units: list[Unit], fewest: int) -> list[Unit]:
    tokens = np.cumsum([sum(passage.size for passage in unit) for unit in units])
    sentences = np.cumsum([sum(map(len, unit)) for unit in units])
    return units[: max(((tokens <= MOST_TOKENS) & (sentences <= MOST_SENTENCES)).sum(), fewest)]


def _fit_orders(units: HeldOut, features: Features) -> Trained:
    settings = features.settings
    parts, kinds, originals = [], [], []
    openings: list[Specimen] = []
    cells = 0
    for unit, held_out, fold in units:
        for passage in unit:
            worse = _reorderings(passage, settings)
            orders = np.vstack([np.arange(len(passage)), *worse.values()])
            # Features are means, so a swap would count for far less in a long text.
            stretch = (len(passage) + 1) ** 0.5 if settings.hard_negatives else 1
            rows = Description(passage, held_out).order_rows(orders)
            parts.append(Preferences.for_the_first(rows, fold, stretch))
            kinds += [kind for kind, some in worse.items() for _ in some]
            originals.append(Specimen(rows[0].copy(), len(passage) - 1))
            cells += rows.size
        if settings.relative and len(openings) < OPENINGS:
            openings.append(opening(unit[0], held_out))
        if cells >= MOST_CELLS:
            break
    preferences = Preferences.joined(parts)
    parts.clear()
    scorer, fit = fit_scorer(preferences, features.slices, settings)
    if settings.relative:
        scorer, ends = calibrate(scorer, features, originals, openings)
        features = Features(features.learned, settings, ends)
    accuracy = {kind: fit.right[np.equal(kinds, kind)].mean() for kind in dict.fromkeys(kinds)}
    note = _accuracy(accuracy, len(originals), fit.cost)
    return Trained(features, scorer.plus(features.priors), fit.cost, [note])


def _reorderings(passage: Passage, settings: RankerSettings) -> dict[str, Orders]:
    rng, wording = passage.rng(settings.seed, 1), passage.wording
    orders = {"shuffles": shuffles(wording, settings.shuffles, rng)}
    if settings.hard_negatives:
        orders["swaps"] = rng.permutation(swaps(wording))[:HARD_NEGATIVES]
        orders["moved sentences"] = random_moves(wording, HARD_NEGATIVES, rng)
    return orders


def _fit_ratings(units: HeldOut, features: Features) -> Trained:
    rated, cells = [], 0
    for unit, held_out, fold in units:
        rows = np.array([Description(passage, held_out).row for passage in unit])
        rated.append(Rivals(rows, np.array([passage.lead for passage in unit]), fold))
        cells += rows.size * len(rows) // 2
        if cells >= MOST_CELLS:
            break
    scorer, cost, accuracy, notes = fit_ratings(rated, features)
    texts = sum(len(unit.rows) for unit in rated)
    measured = _accuracy({"pairs": accuracy}, texts, cost)
    if len(rated) == 1:
        measured = f"{texts} rivals are too few to measure it by cross-validation."
    return Trained(features, scorer, cost, [measured, *notes])


def _out_of_fold(units: list[Unit], held_out: Sequence[Features]) -> HeldOut:
    folds, done = len(held_out), 0
    for fold, features in enumerate(held_out):
        for unit in units[fold::folds]:
            yield unit, features, done % folds
            done += 1


def _accuracy(shares: Mapping[str, float], texts: int, cost: float) -> str:
    right = ", ".join(f"{share:.1%} of {compared}" for compared, share in shares.items())
    return f"Right in cross-validation on {texts:,} documents, at C = {cost:g}: {right}."


def _cautions(given: int, usable: int, read: int, settings: RankerSettings) -> Iterator[str]:
    if usable < FEW_TEXTS:
        yield f"It learned from only {usable} documents, so that is rough. It does better with 100."
    if read < usable:
        yield f"To bound memory, it read a sample of {read:,} of the {usable:,} documents."
    if usable < given:
        why = "have no rival rated otherwise" if settings.from_ratings else "repeat one sentence"
        yield f"Left out {given - usable:,} of {given:,} documents: they get no score, or {why}."
    if settings.grid.grouping == "coreference":
        yield "Coreference that was marked on the original order flatters tests of order."
