"""Estimates a generator's quality, by testing a second one on series that were held out from it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import NamedTuple

from ..errors import InputError
from ..readers.items import Series
from .generator import Generated, Generator
from .settings import STATUSES, Status

HELD_OUT = 50
"""The most series that are held out. They are at most one in five."""
TRAINED, TRAINED_RECORDS = 300, 600
"""The most series that the second generator learns from, and the most if they have one row each."""
SHOWN_DRAFTS = 3
"""How many drafts the notes quote."""

_ADVICE: dict[Status, str] = {
    "incomplete": "Add texts that state it, the column that those texts need, or a house rule.",
    "plain": "Add texts about such series, or a sentence for them in the house rules.",
    "none": "Mend the data.",
    "false": "The full preset writes only what the data holds.",
}


class QualityEstimate(NamedTuple):
    """The result of the hold-out test, with notes for the user."""

    ok: float
    """The share of drafts that were true and complete."""
    notes: list[str]


def estimate_quality(generator: Generator, items: Sequence[Series]) -> QualityEstimate:
    """Estimate how a generator will do on new series. `items` are its training series."""
    shuffled = Random(generator.settings.seed).sample(list(items), len(items))
    tested, which = shuffled[:HELD_OUT], "of its own"
    count = min(HELD_OUT, len(items) // 5)
    if count and any(series.texts for series in items):
        most = TRAINED if any(len(series.rows) > 1 for series in items) else TRAINED_RECORDS
        rest = [replace(series, texts=series.texts[:2]) for series in shuffled[count:][:most]]
        # If the rest is too little to learn from, test the generator on its own series.
        with suppress(InputError):
            generator = Generator.fit(rest, generator.settings, generator.clustering)
            tested, which = shuffled[:count], "held-out"
    drafts = generator.apply(tested)
    counts = Counter(draft.status for draft in drafts)
    shares = [
        f"{counts[status] / len(drafts):.0%} {status}"
        for status in STATUSES
        if counts[status] or status != "false"
    ]
    notes = [f"On {len(drafts):,} {which} series: {', '.join(shares)}."]
    if faults := [draft for draft in drafts if draft.status != "ok"]:
        notes.append(_commonest(faults))
    shown = [(s.id, d.text) for s, d in zip(tested, drafts, strict=True) if d.text][:SHOWN_DRAFTS]
    notes += [f"A draft, for {id}: {' '.join(text.split())}" for id, text in shown]
    return QualityEstimate(counts["ok"] / len(drafts), notes)


def _commonest(faults: Sequence[Generated]) -> str:
    ((status, _),) = Counter(draft.status for draft in faults).most_common(1)
    reason = next(draft.reason for draft in faults if draft.status == status)
    return f"One reason for {status}: {reason} {_ADVICE[status]}"
