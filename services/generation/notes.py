"""The notes that describe a fit to the user, and the refusal of a fit that is too poor."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..errors import InputError
from ..readers.diagnostics import quoted, quoted_list
from .alignment.aligner import Aligner
from .alignment.clauses import Alignment
from .columns.quantities import Number
from .induction.training import TrainingResult

MIN_ALIGNED_SHARE = 0.5
"""The least share of texts in which most statements must be found in the data."""
MAX_WORDINGS = 20
"""The most unexplained wordings that are listed."""


def require_alignment(training: TrainingResult) -> None:
    """Raise InputError if too few of the texts agree with their data."""
    found = [list(_aligned(alignment, training.aligner)) for alignment in training.alignments]
    sound = sum(sum(flags) > len(flags) / 2 for flags in found)
    if sound < MIN_ALIGNED_SHARE * len(found):
        raise InputError(
            f"Only {sound:,} of {len(found):,} texts could be aligned with their data, too few to "
            "learn from. Check that each text has the id of the series that it describes, and that "
            "the table holds what the texts speak of. It takes a few dozen texts to tell agreement "
            "from chance."
        )


def training_notes(
    training: TrainingResult, stated: Sequence[int], given: int, follow: bool
) -> list[str]:
    """The notes on a fit.

    `stated` are the columns that texts state, and `given` is the number of texts before sampling.
    """
    aligner, alignments = training.aligner, training.alignments
    if not alignments:
        return ["There are no texts to learn from, so it says just what the rules say."]
    found = [flag for alignment in alignments for flag in _aligned(alignment, aligner)]
    notes = [
        f"Aligned {sum(found):,} of the {len(found):,} values found in {len(alignments):,} texts."
    ]
    if len(alignments) < given:
        notes.append(f"Learned from a sample of {len(alignments):,} of the {given:,} texts.")
    tolerances = []
    for type_ in (type_ for type_ in aligner.types if type_.literal):
        if isinstance(type_, Number):
            tolerances.append(f"{type_.name} {type_.tolerance:.3g}")
            notes += _of_number(type_, follow)
        elif type_.kind == "direction":
            tolerances.append(f"{type_.name} {type_.tolerance:g} degrees")
    if tolerances:
        notes.append(f"A stated value may miss the data by at most: {', '.join(tolerances)}.")
    columns = aligner.types[: len(alignments[0].table.series.columns)]
    if silent := [t.name for n, t in enumerate(columns) if n not in stated and t.kind != "clock"]:
        notes.append(f"The texts were not found to state: {quoted_list(silent)}.")
    return notes + list(_of_wordings(training.unexplained))


def _aligned(alignment: Alignment, aligner: Aligner) -> Iterator[bool]:
    """For each value that the text gives in digits or in words, whether the data has it."""
    for clause in alignment.clauses:
        mentions = (segment for segment in clause.values if not segment.entry)
        yield from (aligner.is_near(segment, clause, alignment.table) for segment in mentions)
        for match in aligner.lexicon.statements(clause.symbols):
            if not match.entry.states[0].is_about_time:
                yield alignment.table.holds(match.entry.states, clause.row, clause.said)


def _of_wordings(unexplained: Counter[str]) -> Iterator[str]:
    if unexplained:
        listed = [f"{quoted(words)} ({n:,})" for words, n in unexplained.most_common(MAX_WORDINGS)]
        if len(unexplained) > MAX_WORDINGS:
            listed.append(f"and {len(unexplained) - MAX_WORDINGS:,} more")
        yield (
            f"No column explains these wordings, so they are not used: {', '.join(listed)}. "
            "Add the column that they tell of, or `allow` them in the house rules."
        )


def _of_number(type_: Number, follow: bool) -> Iterator[str]:
    if (type_.scale, type_.shift) != (1, 0):
        shift = f" {'+' if type_.shift > 0 else '-'} {abs(type_.shift):.5g}" if type_.shift else ""
        yield f"The texts give {type_.name} in another unit: times {type_.scale:.4g}{shift}."
    if type_.bias:
        side = "above" if type_.bias > 0 else "below"
        choice = "do the same" if follow else "keep to the data, unless told to follow the writers"
        yield (
            f"The writers put {type_.name} about {abs(type_.bias):.3g} {side} the data. "
            f"Generated texts {choice}."
        )
