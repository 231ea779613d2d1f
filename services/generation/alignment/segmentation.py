"""Cuts a text into sentences and clauses, and aligns them with the data."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise, repeat
from typing import NamedTuple

from ...languages import Language
from ...parsing.splitter import Splitter
from ..analysis.tables import FactTable
from ..columns.quantities import Quantity
from ..lexicon import END, RANGE, START, slot_symbol, symbol_of
from ..tokens import STOPS
from .aligner import Aligner
from .clauses import Alignment, Clause, Segment
from .mentions import ValueMention
from .rows import RowModel

DATA_LOGIT = 3
"""The most that the data can count for or against a clause boundary, as a logit."""
INITIAL_BOUNDARIES = {"always": -1.0, "": -4.0, ",": 2.0, ";": 3.0}
"""The logits of a boundary between two values, by the features of the gap, before training."""


class SegmentedSentence(NamedTuple):
    """A sentence as a list of words and mentions."""

    segments: list[Segment]
    stop: str
    """The mark that ends it, if any."""


class TextAligner:
    """Aligns one text. It finds the mentions once, and can be run again as the model changes."""

    def __init__(
        self,
        aligner: Aligner,
        tokens: Sequence[str],
        table: FactTable,
        mentions: Sequence[ValueMention] | None = None,
    ) -> None:
        self._aligner, self._tokens, self._table = aligner, tokens, table
        self.rows = RowModel(aligner, table)
        if mentions is None:
            mentions = aligner.finder.find(tokens, table)
        self.sentences = self._sentences(list(self._segments(mentions)))

    def align(self, previous: Alignment | None = None) -> Alignment:
        """The text's clauses, each with its row.

        A `previous` alignment with the same lexicon is returned if no boundary has moved.
        """
        clauses = []
        for segments, stop in self.sentences:
            runs = self._cut(self._with_terms(segments))
            clauses += [Clause(run, run is runs[0], run is runs[-1]) for run in runs]
            clauses[-1].stop = stop
        if previous and [c.segments for c in previous.clauses] == [c.segments for c in clauses]:
            return previous
        self.rows.assign(clauses)
        return Alignment(self._tokens, self._table, clauses)

    def _segments(self, mentions: Sequence[ValueMention]) -> Iterator[Segment]:
        starts, language = {mention.start: mention for mention in mentions}, self._table.language
        index = 0
        while index < len(self._tokens):
            if mention := starts.get(index):
                type_, stated = self._aligner.types[mention.type], mention.stated
                ranged = isinstance(type_, Quantity) and stated[0] != stated[1] and not type_.scaled
                symbol = slot_symbol(type_.expression, RANGE if ranged else "")
                yield Segment(
                    index, mention.end, symbol, mention.type, stated, None, mention.expected
                )
            else:
                yield Segment(index, index + 1, symbol_of(self._tokens[index], language))
            index = mention.end if mention else index + 1

    def _sentences(self, segments: Sequence[Segment]) -> list[SegmentedSentence]:
        ends, sentences, current = _sentence_ends(self._tokens, self._table.language), [], []
        for segment in segments:
            current.append(segment)
            if segment.end in ends or segment is segments[-1]:
                stop = current.pop().symbol if current[-1].symbol in STOPS else ""
                if current:
                    sentences.append(SegmentedSentence(current, stop))
                current = []
        return sentences

    def _with_terms(self, segments: Sequence[Segment]) -> list[Segment]:
        """The segments, with one for each phrase that gives a value in words."""
        symbols = (START, *[segment.symbol for segment in segments], END)
        joined, done = [], 0
        for start, end, entry in self._aligner.lexicon.statements(symbols):
            if start > done and (type_ := self._aligner.term_type(entry)) is not None:
                first, last = segments[start - 1], segments[end - 2]
                term = Segment(first.start, last.end, " ".join(entry.phrase), type_, entry=entry)
                joined += [*segments[done : start - 1], term]
                done = end - 1
        return [*joined, *segments[done:]]

    def _cut(self, segments: list[Segment]) -> list[list[Segment]]:
        """The likeliest split of a sentence into clauses in which no type comes twice."""
        values = [index for index, segment in enumerate(segments) if self._aligner.by_row(segment)]
        if len(self._table) == 1 or len(values) < 2:
            return [segments]
        kinds = [(segments[index].type, segments[index].entry is None) for index in values]
        logits = [0.0, *(self._boundary_logit(segments, *pair) for pair in pairwise(values))]
        # For each number of values: the best score, and the first value of its last clause.
        best, earliest = [(0.0, 0)], 0
        for end, kind in enumerate(kinds):
            if kind in kinds[earliest:end]:
                earliest = kinds.index(kind, earliest) + 1
            best.append(max([(best[n][0] + logits[n], n) for n in range(earliest, end + 1)]))
        cuts, start = [], len(values)
        while start := best[start][1]:
            cuts.append(self._boundary(segments, values[start - 1], values[start]))
        cuts.reverse()
        return [segments[start:end] for start, end in pairwise([0, *cuts, len(segments)])]

    def _boundary_logit(self, segments: Sequence[Segment], left: int, right: int) -> float:
        """The logit of a boundary between two values, from the words between and from the data."""
        first, second = segments[left], segments[right]
        together = self.rows.association(first, second)
        # A term and a number of one type give one value: "Gale, reaching 40 knots".
        if first.type == second.type and (first.entry is None) != (second.entry is None):
            together += DATA_LOGIT
        weights = self._aligner.boundaries or INITIAL_BOUNDARIES
        features = gap_features(self._aligner, segments, left, right)
        return sum(map(weights.get, features, repeat(0))) - max(
            min(together, DATA_LOGIT), -DATA_LOGIT
        )

    def _boundary(self, segments: Sequence[Segment], left: int, right: int) -> int:
        """Where to cut between two values: at a pause, or after words that can end a sentence."""
        gap = tuple(segment.symbol for segment in segments[left + 1 : right])
        if pauses := [n for n, symbol in enumerate(gap) if symbol in ",;"]:
            return left + 1 + pauses[0]
        slot, endings = self._aligner.slot(segments[left]), self._aligner.endings
        return (
            left + 1 + next((n for n in range(len(gap), 0, -1) if (slot, *gap[:n]) in endings), 0)
        )


def gap_features(aligner: Aligner, segments: Sequence[Segment], left: int, right: int) -> list[str]:
    """The features of the gap between two values, for the classifier of clause boundaries."""
    words = [segment.symbol for segment in segments[left + 1 : right]]
    before, after = aligner.slot(segments[left]), aligner.slot(segments[right])
    return ["always", f"{before} {after}", *([*words, f"{words[-1]} {after}"] if words else [""])]


@lru_cache(maxsize=8)
def _splitter(language: Language) -> Splitter:
    return Splitter(language.dictionary, units=True)


def _sentence_ends(tokens: Sequence[str], language: Language) -> set[int]:
    """The index after each sentence's last token."""
    text = "".join(tokens).strip()
    sentences = _splitter(language)(text) if text else ()
    ends = set(accumulate(len("".join(sentence.split())) for sentence in sentences))
    reached = accumulate(map(len, map(str.strip, tokens)))
    return {index for index, length in enumerate(reached, 1) if length in ends}
