"""An evaluation as a panel for each measure, with a bar and an interval for each system."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .page import share

MEANINGS = {
    "shuffle": "Percent of shuffles that score below the author's order. Chance is 50.",
    "first pinned": "The same, with the first sentence left in its place.",
    "swap": "The same, with only two neighbours exchanged.",
    "block shuffle": "The same, with sentences moved three at a time.",
    "insertion": "Percent of sentences that, taken out, are put back where they stood.",
    "reorder tau": "Kendall's τ between the author's order and the best one found. Chance is 0.",
    "lower": "Percent of damaged copies that score below their original.",
    "located": "Percent of damaged copies whose likeliest finding is at the damaged sentence.",
    "reported": "Percent of damaged copies in which the check reports the damaged sentence.",
    "alarms": "Percent of untouched texts in which the check reports something. Less is better.",
    "spearman": "Rank correlation of scores with ratings, among texts that compete.",
    "pairs": "Percent of pairs in which the better rated text scores higher. Chance is 50.",
    "pairs of equal length": "The same, where both texts have as many sentences.",
    "best picked": "Percent of groups whose top score goes to a top-rated text.",
    "bleu": "Word n-grams shared with the reference texts.",
    "chrf": "Character n-grams shared with the reference texts.",
    "nist": "Like BLEU, but rare n-grams count for more.",
    "rouge-1": "Words shared with the nearest reference text.",
    "rouge-2": "Pairs of words shared with the nearest reference text.",
    "rouge-l": "The longest sequence of words shared with the nearest reference text.",
    "levenshtein": "Likeness to the nearest reference text, by edit distance.",
    "ok": "Percent of drafts that are prose, with every word accounted for and nothing missing.",
    "incomplete": "Percent of drafts that are true, but leave something to the raw cells.",
    "plain": "Percent of series that got only their raw cells.",
    "none": "Percent of series whose data is unfit for a text.",
    "false": "Percent of drafts that the check refutes.",
    "faithful references": "Percent of people's texts in which the check finds no contradiction.",
}
_FLAWS = ("incomplete", "plain", "none", "false")
"""The measures that get no panel where they are all zero."""
_TOPS = {"reorder": 1, "spearman": 1, "pearson": 1, "nist": 10}
"""Where the axis ends, by a measure's first word. All others are out of 100."""


class Measurement(NamedTuple):
    system: str
    measure: str
    value: float
    low: float | None
    high: float | None
    units: int


@dataclass(frozen=True)
class Evaluation:
    title: str
    figures: Sequence[Measurement]
    """The model's own first."""
    notes: Sequence[str]


class Bar(NamedTuple):
    figure: Measurement
    own: bool
    span: tuple[float, float]
    """From and to, in percent of the axis, like `interval`."""
    interval: tuple[float, float] | None


class Panel(NamedTuple):
    measure: str
    meaning: str
    places: int
    bars: list[Bar]


def panels(evaluation: Evaluation | None) -> list[Panel]:
    if not (evaluation and evaluation.figures):
        return []
    own = evaluation.figures[0].system
    by_measure: dict[str, list[Measurement]] = {}
    for figure in evaluation.figures:
        if figure.measure != "faithful references":
            by_measure.setdefault(figure.measure, []).append(figure)
        elif figure.system == own:
            # It measures no system.
            by_measure[figure.measure] = [figure._replace(system="references")]
    shown = (
        m for m, figures in by_measure.items() if m not in _FLAWS or any(f.value for f in figures)
    )
    return [_panel(measure, by_measure[measure], own) for measure in shown]


def _panel(measure: str, figures: list[Measurement], own: str) -> Panel:
    ends = [end for f in figures for end in (f.value, f.low, f.high) if end is not None]
    bottom = min(0, *ends)
    top = max(_TOPS.get(measure.split()[0], 100), *ends)

    def between(*values: float) -> tuple[float, float]:
        return share(min(values), bottom, top), share(max(values), bottom, top)

    bars = [
        Bar(
            figure,
            figure.system == own,
            between(0, figure.value),
            None if figure.low is None or figure.high is None else between(figure.low, figure.high),
        )
        for figure in sorted(figures, key=lambda figure: (figure.system != own, -figure.value))
    ]
    return Panel(measure, MEANINGS.get(measure, ""), 1 if top >= 100 else 2, bars)
