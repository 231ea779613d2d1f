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
_HIDDEN_IF_ZERO = ("incomplete", "plain", "none", "false")
"""The measures that get no panel where they are all zero."""
_AXIS_ENDS = {"reorder": 1, "spearman": 1, "pearson": 1, "nist": 10}
"""Where the axis ends, by a measure's first word. All others are out of 100."""


class Measurement(NamedTuple):
    """One system's value of one measure, with its confidence interval and sample size."""

    system: str
    measure: str
    value: float
    low: float | None
    high: float | None
    units: int


@dataclass(frozen=True)
class Evaluation:
    """The measurements of one evaluation job."""

    title: str
    figures: Sequence[Measurement]
    """The model's measurements, followed by those of the baselines."""
    notes: Sequence[str]


class Bar(NamedTuple):
    """One measurement as it is drawn."""

    figure: Measurement
    is_model: bool
    span: tuple[float, float]
    """The bar's start and end in percent of the axis, as for `interval`."""
    interval: tuple[float, float] | None


class Panel(NamedTuple):
    """The bars of one measure, with a sentence that explains the measure."""

    measure: str
    meaning: str
    decimals: int
    bars: list[Bar]


def panels(evaluation: Evaluation | None) -> list[Panel]:
    """A panel for each measure of an evaluation."""
    if not (evaluation and evaluation.figures):
        return []
    model_system = evaluation.figures[0].system
    by_measure: dict[str, list[Measurement]] = {}
    for figure in evaluation.figures:
        if figure.measure != "faithful references":
            by_measure.setdefault(figure.measure, []).append(figure)
        elif figure.system == model_system:
            # This measures the reference texts, so it is the same for every system.
            by_measure[figure.measure] = [figure._replace(system="references")]
    shown = (
        m
        for m, figures in by_measure.items()
        if m not in _HIDDEN_IF_ZERO or any(f.value for f in figures)
    )
    return [_panel(measure, by_measure[measure], model_system) for measure in shown]


def _panel(measure: str, figures: list[Measurement], model_system: str) -> Panel:
    ends = [end for f in figures for end in (f.value, f.low, f.high) if end is not None]
    bottom = min(0, *ends)
    top = max(_AXIS_ENDS.get(measure.split()[0], 100), *ends)

    def between(*values: float) -> tuple[float, float]:
        return share(min(values), bottom, top), share(max(values), bottom, top)

    bars = [
        Bar(
            figure,
            figure.system == model_system,
            between(0, figure.value),
            None if figure.low is None or figure.high is None else between(figure.low, figure.high),
        )
        for figure in sorted(
            figures, key=lambda figure: (figure.system != model_system, -figure.value)
        )
    ]
    return Panel(measure, MEANINGS.get(measure, ""), 1 if top >= 100 else 2, bars)
