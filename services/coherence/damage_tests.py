"""Tests of a ranker on one text: does it notice each kind of fault that is put in, and where?"""

from collections.abc import Callable, Sequence

from ..models.base import Outcome
from ..parsing.parse import Parse
from .checking.checker import Checker
from .checking.damage import damage
from .checking.kinds import KINDS
from .judge import TIE, Judge


def run_damage_tests(
    good: Judge, others: Sequence[Parse], judge: Callable[[Parse], Judge], checker: Checker | None
) -> Outcome:
    """By measure and kind of damage, whether the ranker passed. Sentences come from `others`."""
    passage = good.description.passage
    lower, located, reported = {}, {}, {}
    for stream, kind in enumerate(KINDS):
        copy = damage(kind, passage.parse, others, passage.rng(6, stream))
        if copy and len(copy.parse) > 1:
            damaged = judge(copy.parse)
            lower[kind] = damaged.score < good.score - TIE
            if checker and copy.place is not None:
                faults = checker.faults(damaged)
                likeliest = max(faults, key=lambda fault: fault.probability)
                located[kind] = likeliest is faults[copy.place]
                reported[kind] = faults[copy.place].is_reported
    if not checker:
        return {"lower": lower}
    alarm = any(fault.is_reported for fault in checker.faults(good))
    return {"lower": lower, "located": located, "reported": reported, "alarm": alarm}
