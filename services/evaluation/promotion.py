"""The promotion policy: when a model is retrained, and whether the result replaces the champion.

The test is one of non-inferiority. The lower bound of a paired bootstrap interval must show that
the challenger is at most `margin` points behind. A test for "not significantly worse" would pass
nearly any challenger when there are few items.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

import numpy as np

from ..models.base import Outcome
from .intervals import MetricStats, bounds, resamples

MIN_UNITS = 20
"""The fewest held-out documents, groups or series that can decide a promotion."""

MIN_NEW_TO_OLD = 0.9
"""New items count only if the champion scores at least this share of its score on the old ones."""

Metric = Callable[[Sequence[Outcome]], MetricStats]


class Comparison(NamedTuple):
    """The challenger against one rival version, on one measure and one subset of the items."""

    rival: int
    measure: str
    subset: str
    units: int
    rival_value: float
    challenger_value: float
    low: float | None
    """The lower end of the 95% interval of `gain`."""

    @property
    def gain(self) -> float:
        return self.challenger_value - self.rival_value


class PromotionDecision(NamedTuple):
    """The outcome of a scheduled run, with a sentence that explains it."""

    outcome: Literal["no growth", "promoted", "refused", "too few items", "overtaken"]
    reason: str
    comparisons: Sequence[Comparison] = ()
    best: int = 0
    """The number of the version that measured best, if the challenger is promoted."""


class HasSetup(Protocol):
    """A model version, as far as the choice of rivals needs one."""

    @property
    def setup(self) -> object:
        """Equal for versions with the same training collection, settings and parser."""


def check_growth(collection: str, new_items: int, needed: int) -> PromotionDecision | None:
    """The decision not to retrain, or None if the collection has enough new items."""
    if new_items >= needed:
        return None
    reason = f"{collection} has {new_items:,} new items, of the {needed:,} needed."
    return PromotionDecision("no growth", reason)


def rivals[V: HasSetup](champion: V, best: V | None) -> list[V]:
    """The versions that a challenger must match: the champion, and the best earlier version.

    The second keeps small losses from adding up. It is dropped once a person has changed the
    model's data, settings or parser.
    """
    if best is None or best == champion or best.setup != champion.setup:
        return [champion]
    return [champion, best]


def finalise(
    decision: PromotionDecision, challenger: str, *, was_tried: bool, champion_changed: bool
) -> PromotionDecision:
    """The decision, unless the challenger was tried before or a person has changed the champion."""
    if was_tried:
        reason = f"There is nothing to learn that {challenger} has not."
        return PromotionDecision("no growth", reason, decision.comparisons)
    if champion_changed:
        reason = "Someone changed the champion while this run was on."
        return PromotionDecision("overtaken", reason, decision.comparisons)
    return decision


def decide(
    outcomes: Mapping[int, Sequence[Outcome]],
    challenger: int,
    champion: int,
    old: Collection[str],
    metric: Metric,
    margin: float,
    is_unfit: Callable[[float], bool] = lambda ok_share: False,
) -> PromotionDecision:
    """Whether the challenger is promoted.

    `outcomes` has each version's outcomes on the same items, by version number, and `old` has the
    ids of the items that were there when the champion was trained. For generators, the share of
    ok drafts decides before the metric does.
    """
    others = [number for number in outcomes if number != challenger]
    subsets: dict[str, Callable[[str], bool]] = {
        "old": lambda id: id in old,
        "new": lambda id: id not in old,
        "all": lambda id: True,
    }
    table: dict[tuple[int, str], Comparison] = {}
    for rival in others:
        for subset, includes in subsets.items():
            theirs = [outcome for outcome in outcomes[rival] if includes(outcome["id"])]
            ours = [outcome for outcome in outcomes[challenger] if includes(outcome["id"])]
            if theirs and (comparison := _compare(rival, subset, metric(theirs), metric(ours))):
                table[rival, subset] = comparison

    subset, caveat = _deciding_subset(table.get((champion, "old")), table.get((champion, "new")))
    deciding = [table[rival, subset] for rival in others if (rival, subset) in table]
    units = min((comparison.units for comparison in deciding), default=0)
    if units < MIN_UNITS:
        reason = f"It takes {MIN_UNITS} held-out items to judge, and there are {units}.{caveat}"
        return PromotionDecision("too few items", reason, list(table.values()))

    ok_stats = {number: _ok_share(results) for number, results in outcomes.items()}
    ok_shares = [
        comparison
        for rival in others
        if (comparison := _compare(rival, "all", ok_stats[rival], ok_stats[challenger]))
    ]
    comparisons = [*table.values(), *ok_shares]
    if ok_shares and is_unfit(ok_shares[0].challenger_value / 100):
        advice = " It takes half. To see what would help: potka induce"
        return PromotionDecision("refused", _describe(ok_shares[0], margin) + advice, comparisons)
    if ok_shares and all(c.low is not None and c.low > 0 for c in ok_shares):
        closest = min(ok_shares, key=lambda comparison: comparison.gain)
        return PromotionDecision(
            "promoted", _describe(closest, margin) + caveat, comparisons, challenger
        )
    losses = [
        *(c for c in ok_shares if c.gain < 0),
        *(c for c in deciding if c.low is None or c.low <= -margin),
        *(c for c in table.values() if c.subset == "old" and c.gain <= -margin),
    ]
    if losses:
        return PromotionDecision("refused", _describe(losses[0], margin) + caveat, comparisons)
    closest = min(deciding, key=lambda comparison: comparison.gain)
    best = challenger if closest.gain >= 0 else closest.rival
    return PromotionDecision("promoted", _describe(closest, margin) + caveat, comparisons, best)


def _deciding_subset(on_old: Comparison | None, on_new: Comparison | None) -> tuple[str, str]:
    """The subset that decides, and a caveat if the new items look too bad to be part of it."""
    if on_old is None or on_new is None:
        return "old", ""
    if on_new.rival_value >= MIN_NEW_TO_OLD * on_old.rival_value:
        return "all", ""
    return "old", " The champion does so badly on the new ones that they do not count."


def _compare(rival: int, subset: str, theirs: MetricStats, ours: MetricStats) -> Comparison | None:
    """A paired bootstrap over the units that both versions have, or None if they share none."""
    our_row = {unit: row for row, unit in enumerate(ours.units)}
    shared = [row for row, unit in enumerate(theirs.units) if unit in our_row]
    if not shared:
        return None
    their_counts = theirs.counts[shared]
    our_counts = ours.counts[[our_row[theirs.units[row]] for row in shared]]
    gains = [
        ours.value(weights @ our_counts) - ours.value(weights @ their_counts)
        for weights in resamples(len(shared), 0)
    ]
    return Comparison(
        rival,
        ours.measure,
        subset,
        len(shared),
        rival_value=ours.value(their_counts.sum(axis=0)),
        challenger_value=ours.value(our_counts.sum(axis=0)),
        low=bounds(gains)[0],
    )


def _ok_share(outcomes: Sequence[Outcome]) -> MetricStats:
    """The share of drafts that are true and complete. It has no units for a ranker."""
    drafts = [outcome for outcome in outcomes if "status" in outcome]
    counts = [(outcome["status"] == "ok", 1) for outcome in drafts]
    return MetricStats("ok", [outcome["id"] for outcome in drafts], np.array(counts, dtype=float))


def _describe(comparison: Comparison, margin: float) -> str:
    rival, measure, subset, units, rival_value, challenger_value, low = comparison
    bound = "" if low is None else f"; at worst {low:+.1f}, with a margin of {margin:g}"
    items = "held-out items" if subset == "all" else f"{subset} held-out items"
    return (
        f"On {units} {items}, {measure} is {challenger_value:.1f} against "
        f"{rival_value:.1f} for version {rival}{bound}."
    )
