"""Whether a retrained model may replace the champion.

"Not significantly worse" is no test: with few items nearly anything passes it. A challenger must
instead be shown to be at most `margin` points behind, by the lower bound of a paired difference.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..models.base import Outcome
from .intervals import Tally, bounds, resamples

FEWEST_UNITS = 20

TRUSTED = 0.9
"""New items count as good if the champion does this nearly as well on them as on the old."""

Merit = Callable[[Sequence[Outcome]], Tally]


class Comparison(NamedTuple):
    rival: int
    measure: str
    subset: str
    units: int
    rival_value: float
    challenger_value: float
    low: float | None

    @property
    def gain(self) -> float:
        return self.challenger_value - self.rival_value


class Verdict(NamedTuple):
    outcome: str
    reason: str
    comparisons: Sequence[Comparison] = ()
    best: int = 0
    """The version that measured best, if the challenger is promoted."""


def decide(
    outcomes: Mapping[int, Sequence[Outcome]],
    challenger: int,
    champion: int,
    old: Collection[str],
    merit: Merit,
    margin: float,
    is_unfit: Callable[[float], bool] = lambda ok_share: False,
) -> Verdict:
    """`outcomes` are by version, on the same items; `old` names those from before the growth.
    Of generators, the share of true and complete drafts decides first, and then the merit."""
    table: dict[tuple[int, str], Comparison] = {}
    rivals = [number for number in outcomes if number != challenger]
    subsets: dict[str, Callable[[str], bool]] = {
        "old": lambda id: id in old,
        "new": lambda id: id not in old,
        "all": lambda id: True,
    }
    for rival in rivals:
        for subset, holds in subsets.items():
            theirs, ours = ([o for o in outcomes[n] if holds(o["id"])] for n in (rival, challenger))
            if theirs and (found := _compare(rival, subset, merit(theirs), merit(ours))):
                table[rival, subset] = found

    before, after = table.get((champion, "old")), table.get((champion, "new"))
    trusted = before and after and after.rival_value >= TRUSTED * before.rival_value
    subset = "all" if trusted else "old"
    decisive = [table[rival, subset] for rival in rivals if (rival, subset) in table]
    units = min((comparison.units for comparison in decisive), default=0)
    doubt = " The champion does so badly on the new ones that they do not count."
    doubt = doubt if before and after and not trusted else ""
    if units < FEWEST_UNITS:
        reason = f"It takes {FEWEST_UNITS} held-out items to judge, and there are {units}.{doubt}"
        return Verdict("too few items", reason, list(table.values()))

    faithfulness = [
        found
        for rival in rivals
        if (found := _compare(rival, "all", *(_faithful(outcomes[n]) for n in (rival, challenger))))
    ]
    comparisons = [*table.values(), *faithfulness]
    if faithfulness and is_unfit(faithfulness[0].challenger_value / 100):
        reason = (
            f"{_told(faithfulness[0], margin)} It takes half. To see what would help: potka induce"
        )
        return Verdict("refused", reason, comparisons)
    if faithfulness and all(c.low is not None and c.low > 0 for c in faithfulness):
        weakest = min(faithfulness, key=lambda comparison: comparison.gain)
        return Verdict("promoted", _told(weakest, margin) + doubt, comparisons, challenger)
    objections = [
        *(c for c in faithfulness if c.gain < 0),
        *(c for c in decisive if c.low is None or c.low <= -margin),
        *(c for c in table.values() if c.subset == "old" and c.gain <= -margin),
    ]
    if objections:
        return Verdict("refused", _told(objections[0], margin) + doubt, comparisons)
    strongest = min(decisive, key=lambda comparison: comparison.gain)
    best = challenger if strongest.gain >= 0 else strongest.rival
    return Verdict("promoted", _told(strongest, margin) + doubt, comparisons, best)


def _compare(rival: int, subset: str, theirs: Tally, ours: Tally) -> Comparison | None:
    place = {unit: row for row, unit in enumerate(ours.units)}
    shared = [row for row, unit in enumerate(theirs.units) if unit in place]
    if not shared:
        return None
    a, b = theirs.counts[shared], ours.counts[[place[theirs.units[row]] for row in shared]]
    gains = [ours.value(times @ b) - ours.value(times @ a) for times in resamples(len(shared), 0)]
    values = (ours.value(counts.sum(axis=0)) for counts in (a, b))
    return Comparison(
        rival, ours.measure, subset, len(shared), next(values), next(values), bounds(gains)[0]
    )


def _faithful(outcomes: Sequence[Outcome]) -> Tally:
    """The share of true and complete drafts. Empty for a ranker."""
    written = [outcome for outcome in outcomes if "status" in outcome]
    counts = [(outcome["status"] == "ok", 1) for outcome in written]
    return Tally("ok", [o["id"] for o in written], np.array(counts, dtype=float))


def _told(c: Comparison, margin: float) -> str:
    bound = "" if c.low is None else f"; at worst {c.low:+.1f}, with a margin of {margin:g}"
    which = "held-out items" if c.subset == "all" else f"{c.subset} held-out items"
    return (
        f"On {c.units} {which}, {c.measure} is {c.challenger_value:.1f} against "
        f"{c.rival_value:.1f} for version {c.rival}{bound}."
    )
