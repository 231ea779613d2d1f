"""The training loop: the aligner and the lexicon in turns, then templates and obligations."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

lazy from sklearn.linear_model import LogisticRegression

from ..alignment.aligner import Aligner
from ..alignment.clauses import Alignment, Clause
from ..alignment.mentions import MentionFinder, TrainingPair
from ..alignment.segmentation import SegmentedSentence, TextAligner, gap_features
from ..alignment.senses import around, fit_senses
from ..alignment.training import fit_finder, set_tolerances
from ..analysis.tables import FactTable
from ..columns.base import Form
from ..columns.number_format import NumberFormat
from ..columns.types import column_types, like_pairs, shared_words
from ..lexicon import Phrase
from ..matrices import incidence
from ..rulebook import Rulebook, Slot, Template
from ..settings import GeneratorSettings
from .conditions import ConditionMiner
from .linking import CompetitiveLinker
from .obligations import ObligationLearner
from .phrase_index import PhraseIndex
from .predicates import Predicates, candidate_facts, static
from .templates import TemplateInducer

ROUNDS = 3


class TrainingResult(NamedTuple):
    """What was learned from the texts, with the alignments that the writers are fitted on."""

    aligner: Aligner
    rulebook: Rulebook
    alignments: list[Alignment]
    """The alignment of each text."""
    used: Mapping[Clause, Template]
    """The template that each clause gave, if any."""
    forms: Mapping[tuple[Clause, int], tuple[Slot, Form]]
    """The slot and the form of each value, by its clause and its start."""
    unexplained: Counter[str]
    """The wordings that were cut or left unused, because nothing accounts for them."""


def learn(pairs: Sequence[TrainingPair], settings: GeneratorSettings) -> TrainingResult:
    """Learn the aligner and the rulebook from texts with their data."""
    aligner, alignments, predicates = _fit_aligner(pairs, settings)
    inducer = TemplateInducer(alignments, aligner, settings)
    rulebook = inducer.rulebook()
    owed = ObligationLearner(alignments, inducer.used, aligner, predicates, settings.thresholds)
    rulebook.obligations = list(owed.learn())
    forms = inducer.slots.chosen
    return TrainingResult(aligner, rulebook, alignments, inducer.used, forms, inducer.unexplained)


def blank(tables: Sequence[FactTable], settings: GeneratorSettings) -> TrainingResult:
    """The result for a table with no texts, which has only the types of its columns."""
    types = column_types(tables)
    set_tolerances(types, settings.tolerances)
    aligner = Aligner(MentionFinder(types, NumberFormat(tables[0].language.decimal_mark)))
    return TrainingResult(aligner, Rulebook([]), [], {}, {}, Counter())


def _fit_aligner(
    pairs: Sequence[TrainingPair], settings: GeneratorSettings
) -> tuple[Aligner, list[Alignment], Predicates]:
    finder, mentions = fit_finder(pairs, settings)
    aligner = Aligner(finder)
    texts = [
        TextAligner(aligner, *pair, found) for pair, found in zip(pairs, mentions, strict=True)
    ]
    finder.rivals = _rivals(finder, [text.sentences for text in texts])
    tables = list(dict.fromkeys(pair.table for pair in pairs))
    facts = candidate_facts(
        finder.types, [(finder.quantity(a), finder.quantity(b)) for a, b in finder.rivals], tables
    )
    by_discourse = [(fact, build) for fact, build in facts if fact.by_discourse]
    predicates = Predicates(
        [candidate for candidate in facts if candidate not in by_discourse], static(tables)
    )
    rounds = ROUNDS if any(len(table) > 1 for table in tables) else 2
    alignments = [text.align() for text in texts]
    for done in range(1, rounds + 1):
        clauses = [
            (clause, alignment.table) for alignment in alignments for clause in alignment.clauses
        ]
        miner = ConditionMiner(clauses, predicates, tables, by_discourse, settings.thresholds)
        phrase_index = PhraseIndex(
            alignments, [text.rows for text in texts], aligner, miner, final=done == rounds
        )
        aligner.lexicon = CompetitiveLinker(phrase_index, settings.thresholds).lexicon()
        alignments = [text.align() for text in texts]
        if rounds == ROUNDS:
            aligner.endings = _endings(alignments, aligner)
            aligner.boundaries = _boundaries(alignments, aligner)
            alignments = list(map(TextAligner.align, texts, alignments, strict=True))
    aligner.senses = fit_senses(
        (column, around(clause.symbols, match), value)
        for _, table, clauses in alignments
        for clause in clauses
        for match, column, value in aligner.worded(clause, table)
    )
    return aligner, alignments, predicates


def _rivals(
    finder: MentionFinder, sentences: Sequence[Sequence[SegmentedSentence]]
) -> list[tuple[int, int]]:
    """The pairs of similar columns that texts give side by side, or that have similar names."""
    given = [
        {segment.type for segment in sentence.segments}
        for of_text in sentences
        for sentence in of_text
    ]
    found = []
    for first, other in like_pairs(finder.types):
        pair = finder.types.index(first), finder.types.index(other)
        counts = Counter(len(types.intersection(pair)) for types in given)
        if counts[2] > counts[1] or shared_words(first.name, other.name):
            found.append(pair)
    return found


def _endings(alignments: Sequence[Alignment], aligner: Aligner) -> frozenset[Phrase]:
    counts: Counter[Phrase] = Counter()
    for clause in (
        c for alignment in alignments for c in alignment.clauses if c.closes and c.values
    ):
        last = clause.segments.index(clause.values[-1])
        counts[tuple(map(aligner.slot, clause.segments[last:]))] += 1
    return frozenset(ending for ending, count in counts.items() if count > 1 and len(ending) > 1)


def _boundaries(alignments: Sequence[Alignment], aligner: Aligner) -> dict[str, float]:
    """The weights of a logistic regression on the clause boundaries found so far."""
    gaps, cuts = [], []
    for alignment in alignments:
        segments, owners = [], []
        for clause in alignment.clauses:
            segments += clause.segments
            owners += [clause] * len(clause.segments)
            if clause.closes:
                at = [index for index, segment in enumerate(segments) if aligner.by_row(segment)]
                gaps += [gap_features(aligner, segments, *pair) for pair in pairwise(at)]
                cuts += [owners[left] is not owners[right] for left, right in pairwise(at)]
                segments, owners = [], []
    if len(set(cuts)) < 2:
        return {}
    names, marks = incidence(gaps, least=2)
    model = LogisticRegression(fit_intercept=False, max_iter=200).fit(marks, cuts)
    return dict(zip(names, model.coef_[0].round(3).tolist(), strict=True))
