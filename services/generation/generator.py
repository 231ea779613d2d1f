"""The generator: a clustering, a rulebook with its checker, and a method of writing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from random import Random
from typing import Any, NamedTuple, Self

from pydantic import TypeAdapter

from .. import languages
from ..errors import InputError
from ..models.base import Outcome, State
from ..models.findings import Finding
from ..readers.items import Column, Series, members
from .alignment.aligner import Aligner
from .alignment.mentions import TrainingPair
from .analysis.functions import moment_of
from .analysis.tables import MAX_ROWS, FactTable, key_rows
from .baselines.retrieval import NearestText
from .baselines.templates import TemplateWriter
from .baselines.treebank import Treebank
from .checking.checker import TextChecker
from .checking.messages import CONTRADICTS, LEAVES_OUT, UNFOUNDED, WORD
from .clustering.clusters import Clustering
from .columns.quantities import Quantity
from .fallback import raw_cells
from .grammars.grammar import Grammar
from .house.binding import bind
from .house.expressions import Expressions
from .house.printing import toml
from .house.rules import HouseRules, located, read
from .house.validation import unused_rule_notes, validate
from .induction.training import TrainingResult, blank, learn
from .notes import require_alignment, training_notes
from .patterns import Pattern
from .planning.writer import Planner
from .rulebook import Rulebook
from .settings import FEWEST, Decoding, GeneratorSettings, Method, Status
from .tokens import tokenize
from .training_range import TrainingRange, fit_training_range, timezone_mismatch
from .writers import Candidate, Example, RuleRow, Writer, WriterInput

WRITERS: dict[Method, type[Writer]] = {
    "conditioned": Planner,
    "treebank": Treebank,
    "nearest": NearestText,
    "template": TemplateWriter,
}
MAX_TEXTS = 6000
MAX_CHARACTERS = 1_500_000
MAX_CELLS = 500_000
"""The most texts, characters and cells that are learned from. A larger dataset is sampled."""
MIN_RANGE_SERIES = 30
"""The fewest series without texts from which the usual lengths and values are estimated."""
DEFAULT = Decoding()

ALIGNER, RULEBOOK, TRAINING_RANGE = (
    TypeAdapter(Aligner),
    TypeAdapter(Rulebook),
    TypeAdapter(TrainingRange),
)


class Generated(NamedTuple):
    """What a generator wrote about one series."""

    cluster: int
    candidates: tuple[Candidate, ...]
    """The texts, the best first."""
    refusal: str | None = None
    """Why there is no candidate, if there is none."""

    @property
    def text(self) -> str | None:
        """The best text, if there is one."""
        return self.candidates[0].text if self.candidates else None

    @property
    def status(self) -> Status:
        """The status of the best text."""
        return self.candidates[0].status if self.candidates else "none"

    @property
    def reason(self) -> str | None:
        """Why the status is not ok."""
        return self.candidates[0].reason if self.candidates else self.refusal


@dataclass(frozen=True)
class Generator:
    """A fitted generator, which writes texts about series and checks texts against them."""

    settings: GeneratorSettings
    columns: tuple[Column, ...]
    clustering: Clustering
    checker: TextChecker
    writer: Writer
    training_range: TrainingRange
    notes: Sequence[str]
    contradictions: list[tuple[str, str, str]] = field(default_factory=list)
    """The series id, text and reason of each contradiction in the training texts. It is not
    stored."""

    @classmethod
    def fit(
        cls,
        items: Sequence[Series],
        settings: GeneratorSettings,
        clustering: Clustering | None = None,
    ) -> Self:
        """Learn from series with their texts, from the house rules in the settings, or from
        both."""
        rules = _rules(settings, items[0].columns if items else ())
        series = _sample(items, settings.seed, needs_texts=not rules.sentences)
        clustering = clustering or Clustering.fit(series, settings.clusters)
        language, columns = languages.get(settings.language or "en"), series[0].columns
        tables = [FactTable(item, language, key_rows(item)) for item in series]
        texts = [(table, text) for table in tables for text in table.series.texts]
        pairs = [
            TrainingPair(tokenize(rules.replaced.sparing(chain(*table.series.rows))(text)), table)
            for table, text in texts
        ]
        training = learn(pairs, settings) if pairs else blank(tables, settings)
        if settings.template is None:
            require_alignment(training)
        else:
            training.rulebook.allowed += (settings.template,)
        aligner, checker = training.aligner, TextChecker(training.aligner, training.rulebook, rules)
        clusters = dict(zip(tables, clustering.assign(series), strict=True))
        examples = [
            Example(alignment, clusters[alignment.table]) for alignment in training.alignments
        ]
        writer = WRITERS[settings.writer].fit(examples, training, checker, settings)
        stated = _stated_columns(training, columns)
        given = sum(len(item.texts) for item in items)
        notes = training_notes(training, stated, given, settings.follow_writers)
        # The writers' bias was needed to align their texts. Drafts and checks keep to the data.
        for type_ in aligner.types:
            if isinstance(type_, Quantity) and not settings.follow_writers:
                type_.bias = 0
        if settings.rules:
            with located(settings.rules):
                bind(rules, aligner, training.rulebook, tables)
            notes += unused_rule_notes(
                settings.rules, tables, [text for _, text in texts], training.rulebook
            )
            stated = _stated_columns(training, columns)
        found = [
            [(table.series.id, text, f.message) for f in findings if f.kind == CONTRADICTS]
            for (table, text), alignment in zip(texts, training.alignments, strict=True)
            for findings in [
                checker.check(text, table, False, None if settings.rules else alignment)
            ]
        ]
        if false := sum(map(bool, found)):
            notes.insert(
                1, f"{false:,} of the texts say something that their data does not bear out."
            )
        training_range = TrainingRange(values=dict.fromkeys(stated, 0))
        if texts or len(series) >= MIN_RANGE_SERIES:
            training_range = fit_training_range(
                series, aligner.types, stated, settings.thresholds.outlier
            )
        for name, limits in rules.columns.items():
            training_range.valid[columns.index(Expressions(columns).column(name))] = limits.valid
        rows = [row for of_text in found for row in of_text]
        return cls(settings, columns, clustering, checker, writer, training_range, notes, rows)

    @classmethod
    def from_state(cls, state: State, settings: GeneratorSettings) -> Self:
        """Load a generator from its stored `state`."""
        values = state.values
        aligner = ALIGNER.validate_python(values["aligner"])
        rulebook = RULEBOOK.validate_python(values["rulebook"])
        checker = TextChecker(aligner, rulebook, read(settings.rules))
        return cls(
            settings,
            tuple(Column(*column) for column in values["columns"]),
            Clustering.from_state(_substate(state, "clustering"), settings.clusters),
            checker,
            WRITERS[settings.writer].from_state(_substate(state, "writer"), checker, settings),
            TRAINING_RANGE.validate_python(values["extent"]),
            values["notes"],
        )

    def state(self) -> State:
        """The values and arrays that a model file stores."""
        parts = {"clustering": self.clustering.state(), "writer": self.writer.state()}
        values = {
            "columns": [[c.name, c.kind, c.attribute, c.compass] for c in self.columns],
            "aligner": ALIGNER.dump_python(self.checker.aligner, mode="json"),
            "rulebook": RULEBOOK.dump_python(self.checker.rulebook, mode="json"),
            "extent": TRAINING_RANGE.dump_python(self.training_range, mode="json"),
            "notes": list(self.notes),
        }
        return State(
            values | {name: part.values for name, part in parts.items()},
            {f"{name}.{key}": a for name, part in parts.items() for key, a in part.arrays.items()},
        )

    def tolerances(self) -> dict[str, float]:
        """The tolerance of each number and direction that texts state, in the data's units."""
        types = (self.checker.aligner.types[column] for column in self.training_range.values)
        return {t.name: t.tolerance for t in types if t.kind in ("number", "direction")}

    def rules(self) -> list[RuleRow]:
        """The rows of the view `rules`."""
        return self.writer.rules()

    def rulebook(self) -> str:
        """The rulebook as TOML, in the format of house rules."""
        if self.settings.writer != "conditioned":
            raise InputError(
                "Only a generator of the full preset has a rulebook. This one's grammar is in the "
                "view `rules`."
            )
        return toml(self.checker.rules, self.checker.aligner, self.checker.rulebook)

    def grammars(self) -> dict[int | None, Grammar]:
        """The grammars that can be exported, by cluster. The key is None if there is only one."""
        return self.writer.grammars()

    def apply(self, items: Sequence[Series], decoding: Decoding = DEFAULT) -> list[Generated]:
        """Write about each series. A text does not depend on the other series in the batch."""
        clusters = self.clustering.assign(items)
        return [self._write(*pair, decoding) for pair in zip(items, clusters, strict=True)]

    def check(self, series: Series, text: str) -> list[Finding]:
        """Find what a text contradicts, adds and leaves out. It allows the leeway that writers
        take."""
        return self.checker.check(text, self.checker.aligner.table(series), strict=False)

    def contradictions_in(self, series: Series, text: str) -> list[str]:
        """The messages of the findings in which a text contradicts its series."""
        return [
            finding.message for finding in self.check(series, text) if finding.kind == CONTRADICTS
        ]

    def measure(self, items: Sequence[Series], decoding: Decoding = DEFAULT) -> list[Outcome]:
        """Write about each series, and return each text with what is needed to score it."""
        return [
            {
                "id": series.id,
                "cluster": made.cluster,
                "text": made.text,
                "status": made.status,
                "reason": made.reason,
                "references": list(series.texts),
                "ratings": list(series.ratings),
                "contradictions": [made.reason] if made.status == "false" else [],
                "reference_contradictions": [
                    self.contradictions_in(series, t) for t in series.texts
                ],
            }
            for series, made in zip(items, self.apply(items, decoding), strict=True)
        ]

    def judged(self, series: Series, outcome: Outcome) -> Outcome:
        """Another generator's outcome, with the status that this generator's check gives it.

        An unknown word alone is no fault here, or a version would lose for every wording that this
        one has not learned.
        """
        if outcome["status"] != "ok":
            return outcome
        findings = self.checker.check(outcome["text"], self.checker.aligner.table(series))
        faults = [
            finding
            for finding in findings
            if finding.kind != UNFOUNDED or finding.probability > WORD
        ]
        return outcome | {"status": _status(faults)} if faults else outcome

    def _write(self, series: Series, cluster: int, decoding: Decoding) -> Generated:
        aligner, sees_data = self.checker.aligner, self.settings.writer == "conditioned"
        refusal = timezone_mismatch(series, aligner.types)
        if sees_data:
            refusal = refusal or self.training_range.refusal(series, aligner.types)
        if refusal:
            return Generated(cluster, (), refusal)
        table, decoder = aligner.table(series), self.settings.decoder(decoding.decoder)
        # Classic models are seeded by the raw rows, so that stored ones keep their texts.
        values = series.rows if self.settings.writer == "treebank" else _values(series)
        rng = Random(f"{self.settings.seed} {decoding.seed} {values}")
        made = self.writer.write(WriterInput(table, cluster), decoder, decoding.candidates, rng)
        if made:
            return Generated(
                cluster, tuple(c if sees_data else self._with_status(c, table) for c in made)
            )
        stated = [self.columns[column].name for column in self.training_range.values]
        if not raw_cells(series, stated or None):
            names = ", ".join(stated) or "any"
            refusal = f"The series has no value in the columns that texts state: {names}."
            return Generated(cluster, (), refusal)
        reason = "No sentence that was learned is true of it. Train on texts about such values."
        if self.checker.rules.ban:
            reason = "No sentence is true of it and free of banned words. Use [replace] for those."
        empty = [name for name in stated if not raw_cells(series, [name])]
        if 0 < 2 * len(empty) < len(stated):
            reason += f" It has no {', '.join(empty[:3])}."
        return Generated(cluster, (Candidate(raw_cells(series), status="plain", reason=reason),))

    def _with_status(self, candidate: Candidate, table: FactTable) -> Candidate:
        """The candidate with the status and reason that the check gives it."""
        findings = self.checker.check(candidate.text, table)
        false = [finding for finding in findings if finding.kind != LEAVES_OUT]
        reason = " ".join(map(str, false or findings)) or None
        return candidate._replace(status=_status(findings), reason=reason)


def _status(findings: Sequence[Finding]) -> Status:
    kinds = {finding.kind for finding in findings}
    return "false" if kinds - {LEAVES_OUT} else "incomplete" if kinds else "ok"


def _rules(settings: GeneratorSettings, columns: Sequence[Column]) -> HouseRules:
    return validate(settings, columns) if settings.rules and columns else read(None)


def _stated_columns(training: TrainingResult, columns: Sequence[Column]) -> list[int]:
    """The indices of the columns that the texts or the house rules state."""
    aligner = training.aligner
    keys = {
        key for r in training.alignments for clause in r.clauses for key in aligner.columns(clause)
    }
    names = {column for key in keys for column in aligner.type_of_key(key).fact.columns}
    book = training.rulebook
    for template in (*book.house, *(() if training.alignments else book.templates)):
        names |= Pattern(template, aligner).columns
    return [index for index, column in enumerate(columns) if column.name in names]


def _values(series: Series) -> list[list[str]]:
    """The series' cells in a canonical spelling, so that equal values give the same random seed."""

    def plain(value: Any, column: Column) -> str:
        if not isinstance(value, str):
            return "" if value is None else repr(value + 0.0)
        if column.kind == "time":
            return moment_of(value).isoformat()
        return ", ".join(members(value)) if column.kind == "list" else value

    return [list(map(plain, row, series.columns, strict=True)) for row in series.rows]


def _sample(items: Sequence[Series], seed: int, needs_texts: bool) -> list[Series]:
    """A sample within the limits, which takes every series' first text before any second one."""
    if not needs_texts and sum(bool(series.texts) for series in items) < FEWEST:
        each = [replace(series, texts=("",)) for series in items]
        return [replace(series, texts=()) for series in _sample(each, seed, needs_texts=True)]
    shuffle = Random(seed).random
    texts = sorted(
        (turn, shuffle(), index)
        for index, series in enumerate(items)
        for turn in range(len(series.texts))
    )
    counts, characters, cells = [0] * len(items), 0, 0
    for turn, _, position in texts[:MAX_TEXTS]:
        counts[position] += 1
        characters += len(items[position].texts[turn])
        cells += min(len(items[position].rows), MAX_ROWS) * len(items[position].columns)
        if characters > MAX_CHARACTERS or cells > MAX_CELLS:
            break
    if not texts:
        raise InputError("No series has a text to learn from. Add them with `--texts`.")
    return [replace(s, texts=s.texts[:n]) for s, n in zip(items, counts, strict=True) if n]


def _substate(state: State, name: str) -> State:
    arrays: Mapping[str, Any] = {
        key.removeprefix(f"{name}."): array
        for key, array in state.arrays.items()
        if key.startswith(f"{name}.")
    }
    return State(state.values[name], arrays)
