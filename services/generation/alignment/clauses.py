"""Cuts a text into sentences and clauses, and gives each clause the row that it is about."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from math import log
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer

from ...languages import Language
from ...parsing.splitter import Splitter
from ...readers.items import Series
from ..analysis.facts import Fact
from ..analysis.sheets import Said, Sheet, landmarks
from ..columns.base import FAR, Stated
from ..columns.categories import Category
from ..columns.quantities import Quantity
from ..columns.types import AnyType
from ..lexicon import (
    END,
    RANGE,
    START,
    WORDS,
    Entry,
    Lexicon,
    Match,
    Phrase,
    slot_symbol,
    symbol_of,
)
from ..tokens import STOPS
from .mentions import Finder, Mention
from .numbers import SLIP, Floats
from .senses import Senses, around, odds

ONSET = 4
"""How much likelier a clause is to be about a row at which its columns change."""
SAME_ROW, BACKWARDS = 0.3, 0.03
"""The weights of a clause that stays at the last one's row, and of one that goes back."""
SURE = 3
"""The most that the data can say for or against a boundary, as a logit."""
PUNCTUATION = {"": -4.0, ",": 2.0, ";": 3.0}
"""The logits of a boundary between two mentions, before any is learned, by what parts them."""


class Piece(NamedTuple):
    """A word of a sentence, a mention, or the lexicon's words for a value."""

    start: int
    end: int
    symbol: str
    type: int | None = None
    """Of the value that it gives."""
    stated: Stated | None = None
    """If it is a mention."""
    entry: Entry | None = None
    """If it is words for a value."""
    expected: float = 1
    """As a mention has it."""


@dataclass(eq=False)
class Clause:
    pieces: list[Piece]
    opens: bool
    closes: bool
    """Whether it starts a sentence, and whether it ends one."""
    stop: str = ""
    """The mark that follows it, if it ends a sentence."""
    row: int = 0
    said: Said = field(default_factory=dict)
    """What the text had said before it."""
    weights: Floats = field(default_factory=lambda: np.ones(1))
    """The probability of each row, by its values alone."""

    @cached_property
    def values(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.type is not None]

    @property
    def likely_rows(self) -> NDArray[np.bool_]:
        """Those that it could as well be about, by its values."""
        return np.asarray(self.weights >= self.weights.max() / (2 * ONSET))

    @cached_property
    def words(self) -> list[Piece]:
        """Its pieces between the sentence's edges, with the words for a value one by one."""
        first, last = self.pieces[0].start, self.pieces[-1].end
        inner = (word for piece in self.pieces for word in _words_of(piece))
        return [
            *[Piece(first, first, START)] * self.opens,
            *inner,
            *[Piece(last, last, END)] * self.closes,
        ]

    @cached_property
    def symbols(self) -> Phrase:
        return tuple(word.symbol for word in self.words)


class Reading(NamedTuple):
    tokens: Sequence[str]
    sheet: Sheet
    clauses: list[Clause]


class Sentence(NamedTuple):
    pieces: list[Piece]
    stop: str


@dataclass
class Aligner:
    finder: Finder
    lexicon: Lexicon = field(default_factory=Lexicon)
    boundaries: Mapping[str, float] = field(default_factory=dict)
    """The logits of a boundary between two values, by the features of the gap."""
    endings: Annotated[frozenset[Phrase], PlainSerializer(sorted)] = frozenset()
    """Values with the words after them, as they end sentences: ("{level}", "cm")."""

    senses: Mapping[str, Senses] = field(default_factory=dict)
    """By the small categories that texts give in words."""

    @property
    def types(self) -> list[AnyType]:
        return self.finder.types

    @property
    def language(self) -> Language:
        return self.types[0].language

    @cached_property
    def facts(self) -> frozenset[Fact]:
        """Those that have a type."""
        return frozenset(type_.fact for type_ in self.types)

    def add(self, type_: AnyType) -> None:
        self.types.append(type_)
        for cached in ("facts", "_by_name", "_by_fact", "_incidental"):
            vars(self).pop(cached, None)

    def sentences(
        self, tokens: Sequence[str], sheet: Sheet, mentions: Sequence[Mention] | None = None
    ) -> list[Sentence]:
        """With their mentions. This part of reading does not depend on the lexicon."""
        mentions = self.finder.find(tokens, sheet) if mentions is None else mentions
        pieces = list(self._pieces(tokens, mentions, sheet.language))
        ends, found, own = _sentence_ends(tokens, sheet.language), [], []
        for piece in pieces:
            own.append(piece)
            if piece.end in ends or piece is pieces[-1]:
                stop = own.pop().symbol if own[-1].symbol in STOPS else ""
                if own:
                    found.append(Sentence(own, stop))
                own = []
        return found

    def read(
        self, tokens: Sequence[str], sheet: Sheet, sentences: Sequence[Sentence] | None = None
    ) -> Reading:
        clauses = []
        for pieces, stop in self.sentences(tokens, sheet) if sentences is None else sentences:
            runs = self._cut(self._with_terms(pieces), sheet)
            clauses += [Clause(run, run is runs[0], run is runs[-1]) for run in runs]
            clauses[-1].stop = stop
        self._place(clauses, sheet)
        return Reading(tokens, sheet, clauses)

    def emission(self, piece: Piece, sheet: Sheet) -> Floats:
        """How well each row bears a value out."""
        if piece.entry:
            holds = map(all, zip(*map(sheet.values, piece.entry.states), strict=True))
            return np.array([1.0 if true else SLIP for true in holds])
        assert piece.type is not None and piece.stated is not None
        type_, stated = self.types[piece.type], piece.stated
        if isinstance(type_, Quantity) and type_.scatter > type_.unit / 2:
            # Loose writers centre a range on the value, which a bound does not do.
            centre, is_bound = type_.centre(stated), FAR in map(abs, map(float, stated))
            stated = stated if is_bound else (centre, centre)
        misses = np.array([type_.miss(stated, value) for value in sheet.values(type_.fact)])
        scale = max(type_.reach / 3, 1e-9)
        return np.asarray(np.exp(-misses / scale) + SLIP / 10)

    def sheet(self, series: Series) -> Sheet:
        spelled = [type_.key for type_ in self.types if type_.literal]
        return Sheet(series, self.language, landmarks(series, spelled))

    def is_near(self, piece: Piece, clause: Clause, sheet: Sheet) -> bool:
        """False for a mention too far from the value at its clause's row to be meant for it."""
        if piece.type is None or piece.stated is None:
            return True
        type_ = self.types[piece.type]
        miss = type_.miss(piece.stated, sheet.values(type_.fact)[clause.row])
        return miss <= type_.reach * (1 + 1e-9) + 1e-9

    def worded(self, clause: Clause, sheet: Sheet) -> Iterator[tuple[Match, str, str]]:
        """The clause's words for an attribute's category, each with the column and its value."""
        for match in self.lexicon.statements(clause.symbols):
            for type_ in map(self.type_of_key, match.entry.subject.columns[:1]):
                value = sheet.values(type_.fact)[clause.row]
                if isinstance(type_, Category) and type_.attribute and type_.is_small and value:
                    yield match, type_.key, value

    def doubts(self, clause: Clause, sheet: Sheet) -> Iterator[tuple[Match, float]]:
        """Those words, each with the probability that its sentence means another value."""
        for match, column, value in self.worded(clause, sheet):
            yield match, 1 - odds(self.senses.get(column, {}), around(clause.symbols, match), value)

    def without(self, piece: Piece, clause: Clause, sheet: Sheet) -> Floats:
        """The probability of each row for a clause, if it lacked the words for one value."""
        others = [one for one in clause.values if one.entry is not piece.entry]
        return _normal(
            clause.weights / self._emissions(clause.values, sheet) * self._emissions(others, sheet)
        )

    def columns(self, clause: Clause) -> list[str]:
        """What the clause states, in mentions or in words."""
        keys = [self.types[piece.type].key for piece in clause.values if piece.type is not None]
        for _, _, entry in self.lexicon.statements(clause.symbols):
            keys += entry.subject.columns if len(entry.subject.columns) == 1 else ()
        return self.keys(keys)

    def keys(self, stated: Iterable[str]) -> list[str]:
        """Those that are a clause's topic: not its time, nor an attribute that has only words."""
        return [key for key in dict.fromkeys(stated) if key not in self._incidental]

    def type_of(self, expression: str) -> AnyType:
        return self.types[self._by_fact[expression]]

    def type_of_key(self, key: str) -> AnyType:
        """Of a column, or of a fact of several columns."""
        return self._by_name[key]

    def is_clock(self, column: str) -> bool:
        """Whether the column tells the rows of a series apart in time."""
        return column in self._incidental and self.type_of_key(column).kind == "clock"

    def is_attribute(self, column: str) -> bool:
        return self.type_of_key(column).attribute

    @cached_property
    def _incidental(self) -> set[str]:
        if all(type_.attribute for type_ in self.types):
            return set()
        columns = [type_ for type_ in self.types if type_.name == type_.key]
        clocks = {type_.key for type_ in columns if type_.kind == "clock" and not type_.attribute}
        spelled = {type_.key for type_ in self.types if type_.literal}
        return clocks | {type_.key for type_ in columns if type_.attribute} - spelled

    def gap_features(self, pieces: Sequence[Piece], left: int, right: int) -> list[str]:
        words = [piece.symbol for piece in pieces[left + 1 : right]]
        pair = f"{self.slot(pieces[left])} {self.slot(pieces[right])}"
        return [
            "always",
            pair,
            *(words or [""]),
            *(f"{word} {self.slot(pieces[right])}" for word in words[-1:]),
        ]

    def slot(self, piece: Piece) -> str:
        """The symbol of a value whatever its words, and otherwise the piece's own."""
        if piece.entry and piece.type is not None:
            return slot_symbol(self.types[piece.type].expression, WORDS)
        return piece.symbol

    def term_type(self, entry: Entry) -> int | None:
        """The type whose value at a row the entry's words give, if they do."""
        subject = entry.subject
        cell = subject.operands[0] if subject.operator == "point" else subject
        return self._by_fact.get(cell.text) if entry.states[0].operator != "given" else None

    @cached_property
    def _by_name(self) -> dict[str, AnyType]:
        return {type_.name: type_ for type_ in reversed(self.types)}

    @cached_property
    def _by_fact(self) -> dict[str, int]:
        return {type_.expression: index for index, type_ in enumerate(self.types)}

    def _pieces(
        self, tokens: Sequence[str], mentions: Sequence[Mention], language: Language
    ) -> Iterator[Piece]:
        starts = {mention.start: mention for mention in mentions}
        index = 0
        while index < len(tokens):
            if mention := starts.get(index):
                type_, stated = self.types[mention.type], mention.stated
                ranged = isinstance(type_, Quantity) and stated[0] != stated[1] and not type_.scaled
                symbol = slot_symbol(type_.expression, RANGE if ranged else "")
                yield Piece(
                    index, mention.end, symbol, mention.type, stated, None, mention.expected
                )
            else:
                yield Piece(index, index + 1, symbol_of(tokens[index], language))
            index = mention.end if mention else index + 1

    def _with_terms(self, pieces: Sequence[Piece]) -> list[Piece]:
        """With one piece for each phrase that gives a value in words."""
        symbols = (START, *(piece.symbol for piece in pieces), END)
        joined, done = [], 0
        for start, end, entry in self.lexicon.statements(symbols):
            if start - 1 >= done and start and (type_ := self.term_type(entry)) is not None:
                first, last = pieces[start - 1], pieces[end - 2]
                term = Piece(first.start, last.end, " ".join(entry.phrase), type_, entry=entry)
                joined += [*pieces[done : start - 1], term]
                done = end - 1
        return [*joined, *pieces[done:]]

    def by_row(self, piece: Piece) -> bool:
        return piece.type is not None and not self.types[piece.type].attribute

    def _cut(self, pieces: list[Piece], sheet: Sheet) -> list[list[Piece]]:
        """The likeliest clauses in which no value comes twice."""
        at = [index for index, piece in enumerate(pieces) if self.by_row(piece)]
        if len(sheet) == 1 or len(at) < 2:
            return [pieces]
        shares = [e / e.sum() for e in (self.emission(pieces[index], sheet) for index in at)]
        keys = [(pieces[index].type, pieces[index].entry is None) for index in at]
        best: list[tuple[float, list[int]]] = [(0, [])]
        logits = [0.0]
        for n, (left, right) in enumerate(pairwise(at)):
            features = self.gap_features(pieces, left, right)
            together = log(float(shares[n] @ shares[n + 1]) * len(sheet))
            # Words for a value, and then its figure: "Gale, reaching 40 knots".
            together += SURE * (keys[n][0] == keys[n + 1][0] and keys[n] != keys[n + 1])
            weights = self.boundaries or {"always": -1.0, **PUNCTUATION}
            logits.append(
                sum(weights.get(f, 0) for f in features) - max(min(together, SURE), -SURE)
            )
        for end in range(1, len(at) + 1):
            starts = (n for n in range(end) if len(set(keys[n:end])) == end - n)
            best.append(max((best[n][0] + logits[n], [*best[n][1], n]) for n in starts))
        cuts = [self._boundary(pieces, at[n - 1], at[n]) for n in best[-1][1][1:]]
        return [pieces[start:end] for start, end in pairwise([0, *cuts, len(pieces)])]

    def _boundary(self, pieces: Sequence[Piece], left: int, right: int) -> int:
        """Between two values: at a pause, or else after the words with which sentences end."""
        gap = tuple(piece.symbol for piece in pieces[left + 1 : right])
        if pauses := [n for n, symbol in enumerate(gap) if symbol in ",;"]:
            return left + 1 + pauses[0]
        kept = (
            n for n in range(len(gap), 0, -1) if (self.slot(pieces[left]), *gap[:n]) in self.endings
        )
        return left + 1 + next(kept, 0)

    def _place(self, clauses: Sequence[Clause], sheet: Sheet) -> None:
        """Forward-backward over the rows gives the weights. The words' conditions then choose."""
        columns = [self.columns(clause) for clause in clauses]
        said: dict[str, int] = {}
        if len(sheet) > 1:
            emissions = [self._emissions(clause.values, sheet) for clause in clauses]
            moves = [self._transitions(a, b, sheet) for a, b in pairwise(clauses)]
            after = [np.ones(len(sheet))]
            for emission, move in zip(emissions[:0:-1], moves[::-1], strict=True):
                after.insert(0, _normal(move @ (emission * after[0])))
            before = np.ones(len(sheet))
        for n, clause in enumerate(clauses):
            clause.said = dict(said)
            if len(sheet) > 1:
                clause.weights = _normal(before * emissions[n] * after[n])
                scores = emissions[n] * after[n] * (moves[n - 1][clauses[n - 1].row] if n else 1)
                for match in self.lexicon.conditions(clause.symbols):
                    for fact in (fact for fact in match.entry.when if fact.by_row):
                        scores = scores * [1 if true else SLIP for true in sheet.values(fact, said)]
                clause.row = int(scores.argmax())
                before = _normal((before * emissions[n]) @ moves[n]) if n < len(moves) else before
            said |= dict.fromkeys(columns[n], clause.row)

    def _emissions(self, values: Sequence[Piece], sheet: Sheet) -> Floats:
        emission, changes = np.ones(len(sheet)), np.zeros(len(sheet), dtype=bool)
        for piece in filter(self.by_row, values):
            assert piece.type is not None
            own = self.emission(piece, sheet)
            emission *= own
            if self.types[piece.type].kind != "clock":
                changes[0] = True
                changes[1:] |= own[1:] > own[:-1]
        return emission * np.where(changes & sheet.is_ordered, ONSET, 1)

    def _transitions(self, one: Clause, other: Clause, sheet: Sheet) -> Floats:
        types = [{piece.type for piece in filter(self.by_row, c.values)} for c in (one, other)]
        shared = {
            type_
            for type_ in types[0] & types[1]
            if type_ is not None and self.types[type_].kind != "clock"
        }
        if other.opens and not shared:
            return np.ones((len(sheet), len(sheet)))
        return _moves(
            len(sheet), BACKWARDS if shared else SAME_ROW, BACKWARDS if sheet.is_ordered else 1
        )


def _words_of(piece: Piece) -> Iterator[Piece]:
    if not piece.entry:
        yield piece
        return
    for index, symbol in enumerate(piece.entry.phrase, piece.start):
        yield piece._replace(start=index, end=index + 1, symbol=symbol)


def _normal(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum())


@lru_cache(maxsize=256)
def _moves(rows: int, same: float, back: float) -> Floats:
    return np.triu(np.ones((rows, rows)), 1) + same * np.eye(rows) + back * np.tri(rows, k=-1)


@lru_cache(maxsize=8)
def _splitter(language: Language) -> Splitter:
    return Splitter(language.dictionary, units=True)


def _sentence_ends(tokens: Sequence[str], language: Language) -> set[int]:
    """The index after each sentence's last token."""
    text = "".join(tokens).strip()
    lengths = (len("".join(one.split())) for one in _splitter(language)(text)) if text else ()
    ends = set(accumulate(lengths))
    reached = accumulate(len(token.strip()) for token in tokens)
    return {index for index, length in enumerate(reached, 1) if length in ends}
