"""Tests of a ranker on one text: does it notice each kind of fault that is put in, and where?"""

from collections.abc import Sequence

from ..models.base import Outcome
from ..parsing.parse import Parse
from .batch import map_batches
from .bound_scorer import TIE, BoundScorer
from .checking.checker import Checker, Fault
from .checking.damage import damage
from .checking.kinds import KINDS
from .features import Features
from .passage import Passage
from .scorer import Scorer


def run_damage_tests(
    text: Parse,
    others: Sequence[Parse],
    features: Features,
    scorer: Scorer,
    checker: Checker | None,
) -> Outcome:
    """By measure and kind of damage, whether the ranker passed. `others` lend foreign sentences."""

    def assess(parses: Sequence[Parse]) -> list[tuple[float, Sequence[Fault]]]:
        bound = BoundScorer(parses, features, scorer)
        faults = checker.faults(bound) if checker else [[] for _ in parses]
        return list(zip(bound.scores.tolist(), faults, strict=True))

    passage, copies = Passage(text), {}
    for stream, kind in enumerate(KINDS):
        copy = damage(kind, text, others, passage.rng(6, stream))
        if copy and len(copy.parse) > 1:
            copies[kind] = copy
    (good_score, good_faults), *results = map_batches(
        assess, [text, *(copy.parse for copy in copies.values())]
    )
    lower, located, reported = {}, {}, {}
    for (kind, copy), (score, faults) in zip(copies.items(), results, strict=True):
        lower[kind] = score < good_score - TIE
        if faults and copy.position is not None:
            likeliest = max(faults, key=lambda fault: fault.probability)
            located[kind] = likeliest.position == copy.position
            reported[kind] = faults[copy.position].is_reported
    if not checker:
        return {"lower": lower}
    alarm = any(fault.is_reported for fault in good_faults)
    return {"lower": lower, "located": located, "reported": reported, "alarm": alarm}
