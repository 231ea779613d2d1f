"""Cuts a text into sentences and clauses, and aligns them with the data."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise, repeat
from typing import NamedTuple

from ...languages import Language
from ...parsing.splitter import Splitter
from ..analysis.sheets import Sheet
from ..columns.quantities import Quantity
from ..lexicon import END, RANGE, START, slot_symbol, symbol_of
from ..tokens import STOPS
from .aligner import Aligner
from .clauses import Clause, Piece, Reading
from .mentions import Mention
from .rows import RowModel

DATA_LOGIT = 3
"""The most that the data can count for or against a clause boundary, as a logit."""
INITIAL_BOUNDARIES = {"always": -1.0, "": -4.0, ",": 2.0, ";": 3.0}
"""The logits of a boundary between two values, by the features of the gap, before training."""


class Sentence(NamedTuple):
    pieces: list[Piece]
    stop: str
    """The mark that ends it, if any."""


class TextAligner:
    """Aligns one text. It finds the mentions once, and can be run again as the model changes."""

    def __init__(
        self,
        aligner: Aligner,
        tokens: Sequence[str],
        sheet: Sheet,
        mentions: Sequence[Mention] | None = None,
    ) -> None:
        self._aligner, self._tokens, self._sheet = aligner, tokens, sheet
        self.rows = RowModel(aligner, sheet)
        if mentions is None:
            mentions = aligner.finder.find(tokens, sheet)
        self.sentences = self._sentences(list(self._pieces(mentions)))

    def align(self, previous: Reading | None = None) -> Reading:
        """The text's clauses, each with its row.

        A `previous` alignment with the same lexicon is returned if no boundary has moved.
        """
        clauses = []
        for pieces, stop in self.sentences:
            runs = self._cut(self._with_terms(pieces))
            clauses += [Clause(run, run is runs[0], run is runs[-1]) for run in runs]
            clauses[-1].stop = stop
        if previous and [c.pieces for c in previous.clauses] == [c.pieces for c in clauses]:
            return previous
        self.rows.assign(clauses)
        return Reading(self._tokens, self._sheet, clauses)

    def _pieces(self, mentions: Sequence[Mention]) -> Iterator[Piece]:
        starts, language = {mention.start: mention for mention in mentions}, self._sheet.language
        index = 0
        while index < len(self._tokens):
            if mention := starts.get(index):
                type_, stated = self._aligner.types[mention.type], mention.stated
                ranged = isinstance(type_, Quantity) and stated[0] != stated[1] and not type_.scaled
                symbol = slot_symbol(type_.expression, RANGE if ranged else "")
                yield Piece(
                    index, mention.end, symbol, mention.type, stated, None, mention.expected
                )
            else:
                yield Piece(index, index + 1, symbol_of(self._tokens[index], language))
            index = mention.end if mention else index + 1

    def _sentences(self, pieces: Sequence[Piece]) -> list[Sentence]:
        ends, sentences, current = _sentence_ends(self._tokens, self._sheet.language), [], []
        for piece in pieces:
            current.append(piece)
            if piece.end in ends or piece is pieces[-1]:
                stop = current.pop().symbol if current[-1].symbol in STOPS else ""
                if current:
                    sentences.append(Sentence(current, stop))
                current = []
        return sentences

    def _with_terms(self, pieces: Sequence[Piece]) -> list[Piece]:
        """The pieces, with one for each phrase that gives a value in words."""
        symbols = (START, *[piece.symbol for piece in pieces], END)
        joined, done = [], 0
        for start, end, entry in self._aligner.lexicon.statements(symbols):
            if start > done and (type_ := self._aligner.term_type(entry)) is not None:
                first, last = pieces[start - 1], pieces[end - 2]
                term = Piece(first.start, last.end, " ".join(entry.phrase), type_, entry=entry)
                joined += [*pieces[done : start - 1], term]
                done = end - 1
        return [*joined, *pieces[done:]]

    def _cut(self, pieces: list[Piece]) -> list[list[Piece]]:
        """The likeliest split of a sentence into clauses in which no type comes twice."""
        values = [index for index, piece in enumerate(pieces) if self._aligner.by_row(piece)]
        if len(self._sheet) == 1 or len(values) < 2:
            return [pieces]
        kinds = [(pieces[index].type, pieces[index].entry is None) for index in values]
        logits = [0.0, *(self._boundary_logit(pieces, *pair) for pair in pairwise(values))]
        # For each number of values: the best score, and the first value of its last clause.
        best, earliest = [(0.0, 0)], 0
        for end, kind in enumerate(kinds):
            if kind in kinds[earliest:end]:
                earliest = kinds.index(kind, earliest) + 1
            best.append(max([(best[n][0] + logits[n], n) for n in range(earliest, end + 1)]))
        cuts, start = [], len(values)
        while start := best[start][1]:
            cuts.append(self._boundary(pieces, values[start - 1], values[start]))
        cuts.reverse()
        return [pieces[start:end] for start, end in pairwise([0, *cuts, len(pieces)])]

    def _boundary_logit(self, pieces: Sequence[Piece], left: int, right: int) -> float:
        """The logit of a boundary between two values, from the words between and from the data."""
        first, second = pieces[left], pieces[right]
        together = self.rows.association(first, second)
        # A term and a number of one type give one value: "Gale, reaching 40 knots".
        if first.type == second.type and (first.entry is None) != (second.entry is None):
            together += DATA_LOGIT
        weights = self._aligner.boundaries or INITIAL_BOUNDARIES
        features = gap_features(self._aligner, pieces, left, right)
        return sum(map(weights.get, features, repeat(0))) - max(
            min(together, DATA_LOGIT), -DATA_LOGIT
        )

    def _boundary(self, pieces: Sequence[Piece], left: int, right: int) -> int:
        """Where to cut between two values: at a pause, or after words that can end a sentence."""
        gap = tuple(piece.symbol for piece in pieces[left + 1 : right])
        if pauses := [n for n, symbol in enumerate(gap) if symbol in ",;"]:
            return left + 1 + pauses[0]
        slot, endings = self._aligner.slot(pieces[left]), self._aligner.endings
        return (
            left + 1 + next((n for n in range(len(gap), 0, -1) if (slot, *gap[:n]) in endings), 0)
        )


def gap_features(aligner: Aligner, pieces: Sequence[Piece], left: int, right: int) -> list[str]:
    """The features of the gap between two values, for the classifier of clause boundaries."""
    words = [piece.symbol for piece in pieces[left + 1 : right]]
    before, after = aligner.slot(pieces[left]), aligner.slot(pieces[right])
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
