"""Training a ranker: on texts against their own reorderings, or on ratings."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..parsing.parse import Parse, ParsedText
from .arrays import Floats, Orders
from .batch import Batch, map_batches
from .calibration import GoodText, calibrate, short_excerpt
from .checking.checker import Checker
from .checking.detectors import fit_detectors
from .examples import TextGroup, good_texts, group_near_duplicates, rated_groups
from .features import CachedFeatures, Features, learns
from .folds import Folds
from .orders import random_moves, shuffles, swaps
from .passage import Passage
from .ratings import RatedGroup, fit_ratings
from .scorer import Preferences, Scorer, fit_scorer
from .settings import RankerSettings

TRAINING_TOKENS = 300_000
TRAINING_SENTENCES = 15_000
"""The most that the feature groups learn from."""
MOST_CELLS = 7_000_000
"""Pairs times features, for the SVM. With the two above it bounds memory and time."""
HARD_NEGATIVES = 30
"""The most swaps, and the most moves, that each text is set against."""
EXCERPTS = 200
FEW_TEXTS = 30


HeldOut = Iterator[tuple[TextGroup, Features, int]]
"""Each group of texts, with features that have not learned from it, and its fold for C."""


class RankerParts(NamedTuple):
    """The parts of a `Ranker`."""

    features: Features
    scorer: Scorer
    cost: float
    notes: list[str]
    checker: Checker | None = None


def train(texts: Sequence[ParsedText], settings: RankerSettings) -> RankerParts:
    """Fit the feature groups, then the scorer, and then the checker."""
    groups = (rated_groups if settings.from_ratings else good_texts)(texts, settings)
    usable = sum(map(len, groups))
    if learns(settings):
        groups = _within_limits(groups, settings.folds)
        if not settings.from_ratings:
            groups = group_near_duplicates(groups)
    folds = Folds(groups, settings.folds)
    good = Folds([[p for p in group if p.centred_rating >= 0] for group in groups], settings.folds)
    checks = "findings" in settings.active_groups
    detectors = fit_detectors(good, settings) if checks else [{}] * (folds.count + 1)
    # As in stacking, the SVM gets out-of-fold features: a group overfits the texts it learned from.
    *held_out, features = (
        Features.learn([folds.passages[index] for index in used], settings, arrays)
        for used, arrays in zip(folds.training_sets(), detectors, strict=True)
    )
    fit = _fit_ratings if settings.from_ratings else _fit_orders
    trained = fit(_out_of_fold(groups, held_out), features)
    trained.notes.extend(_warnings(len(texts), usable, len(folds.passages), settings))
    if not checks:
        return trained
    held_out = [Features(fold.learned, settings, trained.features.ends) for fold in held_out]
    return trained._replace(checker=Checker.fit(good, held_out, trained.scorer))


def _within_limits(groups: list[TextGroup], fewest: int) -> list[TextGroup]:
    """The first groups, up to `TRAINING_TOKENS` and `TRAINING_SENTENCES`."""
    tokens = np.cumsum([sum(passage.token_count for passage in group) for group in groups])
    sentences = np.cumsum([sum(map(len, group)) for group in groups])
    return groups[
        : max(((tokens <= TRAINING_TOKENS) & (sentences <= TRAINING_SENTENCES)).sum(), fewest)
    ]


def _fit_orders(groups: HeldOut, features: Features) -> RankerParts:
    settings = features.settings
    parts, kinds, originals = [], [], []
    excerpts: list[GoodText] = []
    cells = 0
    for group, held_out, fold in groups:
        for passage in group:
            worse = _reorderings(passage, settings)
            orders = np.vstack([np.arange(len(passage)), *worse.values()])
            # Features are means, so a swap would count for far less in a long text.
            scale = (len(passage) + 1) ** 0.5 if settings.hard_negatives else 1
            rows = CachedFeatures.of(passage, held_out).order_rows(orders[None])[0]
            parts.append(Preferences.of_first_row(rows, fold, scale))
            kinds += [kind for kind, made in worse.items() for _ in made]
            originals.append(GoodText(rows[0].copy(), len(passage) - 1))
            cells += rows.size
        if settings.relative and len(excerpts) < EXCERPTS:
            excerpts.append(short_excerpt(group[0], held_out))
        if cells >= MOST_CELLS:
            break
    preferences = Preferences.joined(parts)
    parts.clear()
    scorer, fit = fit_scorer(preferences, features.slices, settings)
    if settings.relative:
        scorer, ends = calibrate(scorer, features, originals, excerpts)
        features = Features(features.learned, settings, ends)
    accuracy = {kind: fit.right[np.equal(kinds, kind)].mean() for kind in dict.fromkeys(kinds)}
    note = _accuracy(accuracy, len(originals), fit.cost)
    return RankerParts(features, scorer.plus(features.priors), fit.cost, [note])


def _reorderings(passage: Passage, settings: RankerSettings) -> dict[str, Orders]:
    """The negative examples for a text, by kind."""
    rng, ids = passage.rng(settings.seed, 1), passage.sentence_ids
    orders = {"shuffles": shuffles(ids, settings.shuffles, rng)}
    if settings.hard_negatives:
        orders["swaps"] = rng.permutation(swaps(ids))[:HARD_NEGATIVES]
        orders["moved sentences"] = random_moves(ids, HARD_NEGATIVES, rng)
    return orders


def _fit_ratings(groups: HeldOut, features: Features) -> RankerParts:
    rated, cells = [], 0
    for group, held_out, fold in groups:
        rows = np.array(map_batches(partial(_as_written, held_out), [p.parse for p in group]))
        rated.append(
            RatedGroup(rows, np.array([passage.centred_rating for passage in group]), fold)
        )
        cells += rows.size * len(rows) // 2
        if cells >= MOST_CELLS:
            break
    scorer, cost, accuracy, notes = fit_ratings(rated, features)
    texts = sum(len(group.rows) for group in rated)
    measured = _accuracy({"pairs": accuracy}, texts, cost)
    if len(rated) == 1:
        measured = f"{texts} rated texts are too few to measure it by cross-validation."
    return RankerParts(features, scorer, cost, [measured, *notes])


def _as_written(features: Features, parses: Sequence[Parse]) -> Floats:
    batch = Batch([Passage(parse) for parse in parses], features.settings.grid)
    return CachedFeatures(batch, features).as_written


def _out_of_fold(groups: list[TextGroup], held_out: Sequence[Features]) -> HeldOut:
    folds, done = len(held_out), 0
    for fold, features in enumerate(held_out):
        for group in groups[fold::folds]:
            yield group, features, done % folds
            done += 1


def _accuracy(shares: Mapping[str, float], texts: int, cost: float) -> str:
    right = ", ".join(f"{share:.1%} of {compared}" for compared, share in shares.items())
    return f"Right in cross-validation on {texts:,} documents, at C = {cost:g}: {right}."


def _warnings(given: int, usable: int, read: int, settings: RankerSettings) -> Iterator[str]:
    if usable < FEW_TEXTS:
        yield f"It learned from only {usable} documents, so that is rough. It does better with 100."
    if read < usable:
        yield f"To bound memory, it read a sample of {read:,} of the {usable:,} documents."
    if usable < given:
        why = (
            "have no differently rated text in their group"
            if settings.from_ratings
            else "repeat one sentence"
        )
        yield f"Left out {given - usable:,} of {given:,} documents: they get no score, or {why}."
    if settings.grid.grouping == "coreference":
        yield "Coreference that was marked on the original order flatters tests of order."
