"""Learns from pairs: the aligner and the lexicon, which improve each other, and then the rules."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

lazy from sklearn.linear_model import LogisticRegression

from ..alignment.aligner import Aligner
from ..alignment.clauses import Clause, Reading
from ..alignment.mentions import Finder, Pair
from ..alignment.segmentation import Sentence, TextAligner, gap_features
from ..alignment.senses import around, fit_senses
from ..alignment.training import fit_finder, set_tolerances
from ..analysis.sheets import Sheet
from ..columns.base import Form
from ..columns.notation import Notation
from ..columns.types import column_types, like_pairs, shared_words
from ..lexicon import Phrase
from ..matrices import incidence
from ..rulebook import Rulebook, Slot, Template
from ..settings import GeneratorSettings
from .concordance import Concordance
from .conditions import Miner
from .linking import Linker
from .obligations import Obligations
from .predicates import Predicates, candidate_facts, static
from .templates import Induction

ROUNDS = 3


class Lessons(NamedTuple):
    aligner: Aligner
    rulebook: Rulebook
    readings: list[Reading]
    """Of each text."""
    used: Mapping[Clause, Template]
    """The template that each clause gave, if any."""
    forms: Mapping[tuple[Clause, int], tuple[Slot, Form]]
    """The slot and the form of each value, by its clause and its start."""
    unexplained: Counter[str]
    """The wordings that were cut or left unused, because nothing accounts for them."""


def learn(pairs: Sequence[Pair], settings: GeneratorSettings) -> Lessons:
    aligner, readings, predicates = _fit_aligner(pairs, settings)
    induction = Induction(readings, aligner, settings)
    rulebook = induction.rulebook()
    owed = Obligations(readings, induction.used, aligner, predicates, settings.thresholds)
    rulebook.obligations = list(owed.learn())
    forms = induction.slots.chosen
    return Lessons(aligner, rulebook, readings, induction.used, forms, induction.unexplained)


def blank(sheets: Sequence[Sheet], settings: GeneratorSettings) -> Lessons:
    """What a table shows with no texts: the types of its columns."""
    types = column_types(sheets)
    set_tolerances(types, settings.tolerances)
    aligner = Aligner(Finder(types, Notation(sheets[0].language.decimal_mark)))
    return Lessons(aligner, Rulebook([]), [], {}, {}, Counter())


def _fit_aligner(
    pairs: Sequence[Pair], settings: GeneratorSettings
) -> tuple[Aligner, list[Reading], Predicates]:
    finder, mentions = fit_finder(pairs, settings)
    aligner = Aligner(finder)
    texts = [
        TextAligner(aligner, *pair, found) for pair, found in zip(pairs, mentions, strict=True)
    ]
    finder.rivals = _rivals(finder, [text.sentences for text in texts])
    sheets = list(dict.fromkeys(pair.sheet for pair in pairs))
    facts = candidate_facts(
        finder.types, [(finder.quantity(a), finder.quantity(b)) for a, b in finder.rivals], sheets
    )
    by_discourse = [(fact, build) for fact, build in facts if fact.by_discourse]
    predicates = Predicates([own for own in facts if own not in by_discourse], static(sheets))
    rounds = ROUNDS if any(len(sheet) > 1 for sheet in sheets) else 2
    readings = [text.align() for text in texts]
    for done in range(1, rounds + 1):
        clauses = [(clause, reading.sheet) for reading in readings for clause in reading.clauses]
        miner = Miner(clauses, predicates, sheets, by_discourse, settings.thresholds)
        concordance = Concordance(
            readings, [text.rows for text in texts], aligner, miner, final=done == rounds
        )
        aligner.lexicon = Linker(concordance, settings.thresholds).lexicon()
        readings = [text.align() for text in texts]
        if rounds == ROUNDS:
            aligner.endings = _endings(readings, aligner)
            aligner.boundaries = _boundaries(readings, aligner)
            readings = list(map(TextAligner.align, texts, readings, strict=True))
    aligner.senses = fit_senses(
        (column, around(clause.symbols, match), value)
        for _, sheet, clauses in readings
        for clause in clauses
        for match, column, value in aligner.worded(clause, sheet)
    )
    return aligner, readings, predicates


def _rivals(finder: Finder, sentences: Sequence[Sequence[Sentence]]) -> list[tuple[int, int]]:
    """The like columns that texts set side by side, or whose names say that they are a pair."""
    given = [{piece.type for piece in one.pieces} for own in sentences for one in own]
    found = []
    for one, other in like_pairs(finder.types):
        pair = finder.types.index(one), finder.types.index(other)
        counts = Counter(len(types.intersection(pair)) for types in given)
        if counts[2] > counts[1] or shared_words(one.name, other.name):
            found.append(pair)
    return found


def _endings(readings: Sequence[Reading], aligner: Aligner) -> frozenset[Phrase]:
    counts: Counter[Phrase] = Counter()
    for clause in (c for reading in readings for c in reading.clauses if c.closes and c.values):
        last = clause.pieces.index(clause.values[-1])
        counts[tuple(map(aligner.slot, clause.pieces[last:]))] += 1
    return frozenset(ending for ending, count in counts.items() if count > 1 and len(ending) > 1)


def _boundaries(readings: Sequence[Reading], aligner: Aligner) -> dict[str, float]:
    """Logistic regression on the boundaries found so far."""
    gaps, cuts = [], []
    for reading in readings:
        pieces, owners = [], []
        for clause in reading.clauses:
            pieces += clause.pieces
            owners += [clause] * len(clause.pieces)
            if clause.closes:
                at = [index for index, piece in enumerate(pieces) if aligner.by_row(piece)]
                gaps += [gap_features(aligner, pieces, *pair) for pair in pairwise(at)]
                cuts += [owners[left] is not owners[right] for left, right in pairwise(at)]
                pieces, owners = [], []
    if len(set(cuts)) < 2:
        return {}
    names, marks = incidence(gaps, least=2)
    model = LogisticRegression(fit_intercept=False, max_iter=200).fit(marks, cuts)
    return dict(zip(names, model.coef_[0].round(3).tolist(), strict=True))
