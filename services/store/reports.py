"""Load the contents of a model's report. Apart from the scores, only bounded samples are read."""

from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Connection, func, select, text

from ...schema.tables import members, parses, rules, weights
from ..coherence.ranker import Weight
from ..coherence.settings import RankerSettings
from ..models.kinds import RANKER
from ..readers.items import Series
from ..readers.series.conform import conform
from ..report.excerpts import ScoredDocument
from ..report.generator import ClusterSample, GeneratedSample, GeneratorReport, ListedRule
from ..report.measures import Evaluation, Measurement
from ..report.page import ModelInfo
from ..report.ranker import RankerReport, Ranking
from . import collections, evaluations, items, models
from .items import InputSpec
from .models import Version
from .parses import COLUMNS, decode

WEAKEST_SHOWN = 6
TEXTS_SHOWN = 5
RULES_SHOWN = 30
CLUSTERS_SHOWN = 12
SERIES_PER_CLUSTER = 50
"""Series from which a cluster's shape is estimated."""
FEATURE_SAMPLE = 400
"""Documents from which the spread of each feature is estimated."""

# Selects a version's own evaluations, and cross-validations of its settings on its training
# collection. It leaves out tests on training items, experiments, comparisons of challengers, and
# runs with another decoder.
_BEST_EVALUATION = """
    SELECT e.id, e.collection_id, e.version_id IS NULL AS folds,
           (SELECT count(DISTINCT system) > 1 FROM unnest(e.systems) system) AS baselines
    FROM store.evaluations e
    JOIN store.trials t ON t.id = e.trials[1]
    JOIN store.versions v ON v.id = :version
    WHERE e.title LIKE 'evaluate %' AND t.decoding ->> 'decoder' IS NULL
      AND EXISTS (SELECT FROM store.figures WHERE evaluation_id = e.id)
      AND CASE WHEN e.version_id IS NOT NULL THEN e.version_id = v.id AND e.systems[1] = :name
          ELSE e.collection_id = v.collection_id AND t.settings = v.settings
           AND t.train_form -> 'parser' ->> 'checksum' IS NOT DISTINCT FROM v.parser ->> 'checksum'
           AND t.train_form -> 'parser' ->> 'name' IS NOT DISTINCT FROM v.parser ->> 'name' END
    ORDER BY e.collection_id = :prefer DESC, folds, baselines DESC, e.created_at DESC LIMIT 1
"""
_SCORED = """
    FROM store.run_items r LEFT JOIN store.scores s
      ON (s.version_id, s.source, s.parser_id, s.potka)
       = (r.version_id, r.source, r.settings_id, r.potka)
    WHERE r.run = :run AND r.held
"""


class StoredEvaluation(NamedTuple):
    """An evaluation, and whether it is a cross-validation and has baselines."""

    id: UUID
    collection_id: int
    folds: bool
    baselines: bool


class StoredRun(NamedTuple):
    """A run, and the collection that it covers."""

    id: int
    collection_id: int


def best_evaluation(
    db: Connection, version: Version, prefer: int | None = None
) -> StoredEvaluation | None:
    """The most informative stored evaluation of a version, on the collection `prefer` if any."""
    parameters = {"version": version.id, "name": str(version), "prefer": prefer or 0}
    row = db.execute(text(_BEST_EVALUATION), parameters).first()
    return StoredEvaluation(*row) if row else None


def last_run(db: Connection, version: Version, on: int | None = None) -> StoredRun | None:
    """A version's last run on the collection `on`, or else preferably not on its training data."""
    query = """
        SELECT id, collection_id FROM store.runs
        WHERE version_id = :version AND collection_id = coalesce(:on, collection_id)
        ORDER BY collection_id = :trained_on, finished_at DESC LIMIT 1
    """
    trained_on = version.snapshot.collection_id if version.snapshot else 0
    row = db.execute(
        text(query), {"version": version.id, "on": on, "trained_on": trained_on}
    ).first()
    return StoredRun(*row) if row else None


def gather(
    db: Connection, version: Version, on: int | None = None
) -> RankerReport | GeneratorReport:
    """The report on a version, with its results on the collection `on` if that is given."""
    evaluation, run = best_evaluation(db, version, on), last_run(db, version, on)
    if version.kind is not RANKER:
        return _generator_report(db, version, evaluation, run)
    learned = select(*weights.c["feature_group", "feature", "weight"]).order_by(weights.c.position)
    return RankerReport(
        _about(db, version),
        _evaluation(db, evaluation) if evaluation else None,
        [Weight(*row) for row in db.execute(learned.filter_by(version_id=version.id))],
        RankerSettings.model_validate(version.settings).grid,
        _ranking(db, version, run) if run else None,
    )


def _learned_from(version: Version, run: StoredRun) -> bool:
    return bool(version.snapshot and version.snapshot.collection_id == run.collection_id)


def _about(db: Connection, version: Version) -> ModelInfo:
    query = text("SELECT * FROM public.models WHERE (model, version) = (:model, :number)")
    row = db.execute(query, {"model": version.model, "number": version.number}).one()
    what = "documents" if version.kind is RANKER else "series"
    facts = {
        "learned from": f"{row.items:,} {what} of {row.trained_on or 'another database'}",
        "language": row.language,
        "parser": row.parser,
        "standing": "champion" if row.champion else "not the champion",
        "made": f"{row.created_at:%Y-%m-%d}, by Potka {row.potka}",
    }
    known = {name: value for name, value in facts.items() if value}
    return ModelInfo(str(version), version.kind.name, known, version.notes)


def _evaluation(db: Connection, evaluation: StoredEvaluation) -> Evaluation | None:
    query = """
        SELECT title, notes, system, measure, value, low, high, units FROM public.evaluations
        WHERE evaluation = :id AND subset = 'all' AND value IS NOT NULL ORDER BY position
    """
    rows = db.execute(text(query), {"id": evaluation.id}).all()
    if not rows:
        return None
    how = "Each fold was measured by a model with the same settings that had not seen it."
    notes = [how, *rows[0].notes] if evaluation.folds else rows[0].notes
    return Evaluation(rows[0].title, [Measurement(*row[2:]) for row in rows], notes)


def _ranking(db: Connection, version: Version, run: StoredRun) -> Ranking:
    # Only the keys are sorted, so that just the few chosen feature vectors are read.
    summary = f"""
        WITH scored AS MATERIALIZED (
            SELECT r.name, s.source, s.parser_id, s.potka, s.score {_SCORED}),
        chosen AS (
            (SELECT true AS weak, * FROM scored WHERE score IS NOT NULL
             ORDER BY score, name COLLATE "C" LIMIT {WEAKEST_SHOWN})
            UNION ALL
            (SELECT false, * FROM scored WHERE score IS NOT NULL
             ORDER BY source LIMIT {FEATURE_SAMPLE}))
        SELECT c.weak, c.name, c.source, c.parser_id, c.score, s.links, s.features
        FROM chosen c JOIN store.scores s USING (source, parser_id, potka)
        WHERE s.version_id = :version
        ORDER BY c.score, c.name COLLATE "C"
    """
    rows = db.execute(text(summary), {"run": run.id, "version": version.id}).all()
    scores = db.scalar(text(f"SELECT array_agg(s.score) {_SCORED}"), {"run": run.id}) or []
    ranker = models.load(db, version)

    def scored(row: Any) -> ScoredDocument:
        parse = select(*COLUMNS).where(parses.c.source == row.source)
        columns = db.execute(parse.where(parses.c.parser_id == row.parser_id)).one()
        sentences = decode(columns)
        written = "\n".join(sentence.text for sentence in sentences)
        findings = ranker.findings(written, sentences) if ranker.checker else None
        return ScoredDocument(row.name, row.score, sentences, row.links, row.features, findings)

    return Ranking(
        corpus=collections.get(db, run.collection_id).name,
        learned_from=_learned_from(version, run),
        scores=[score for score in scores if score is not None],
        unscored=scores.count(None),
        features=[row.features for row in rows if not row.weak],
        weakest=[scored(row) for row in rows if row.weak],
    )


def _generator_report(
    db: Connection, version: Version, evaluation: StoredEvaluation | None, run: StoredRun | None
) -> GeneratorReport:
    generator = models.load(db, version)
    clustering = generator.clustering
    learned = rules.c["cluster", "left_side", "right_side", "probability", "count", "triggers"]
    top = select(*learned).order_by(rules.c["count"].desc(), rules.c.position).limit(RULES_SHOWN)
    return GeneratorReport(
        about=_about(db, version),
        evaluation=_evaluation(db, evaluation) if evaluation else None,
        held_out=_held_out(db, version, evaluation) if evaluation else [],
        dataset=collections.get(db, run.collection_id).name if run else None,
        learned_from=bool(run and _learned_from(version, run)),
        newest=_newest(db, version, run) if run else [],
        stated=list(generator.tolerances()),
        clusters=[
            ClusterSample(number, size, shape, _members(db, version, number))
            for number, size, shape in clustering.clusters()[:CLUSTERS_SHOWN]
        ],
        leaves=clustering.leaves(),
        merges=[merge[:3] for merge in clustering.merges()],
        rules=[ListedRule(*row) for row in db.execute(top.filter_by(version_id=version.id))],
        all_rules=db.scalar(select(func.count()).where(rules.c.version_id == version.id)) or 0,
    )


def _members(db: Connection, version: Version, cluster: int) -> list[Series]:
    if version.snapshot is None:
        return []
    # Ids are hashes, so the lowest are a random sample.
    query = f"""
        SELECT item_id FROM store.cluster_members JOIN store.versions v USING (clustering_id)
        WHERE v.id = :version AND cluster = :cluster ORDER BY item_id LIMIT {SERIES_PER_CLUSTER}
    """
    ids = list(db.scalars(text(query), {"version": version.id, "cluster": cluster}))
    return _series(db, version, version.snapshot.collection_id, ids)


def _held_out(
    db: Connection, version: Version, evaluation: StoredEvaluation
) -> list[GeneratedSample]:
    """A few held-out drafts, taken at even steps so that their quality does not affect
    the choice.
    """
    trial_id = next(iter(evaluations.systems(db, evaluation.id).values()))[0]
    tested = evaluations.load_trial(db, trial_id).test
    # A replaced item may have been redacted, and a prune then removes all of its trial's outcomes.
    outcomes = dict(zip(tested, evaluations.load_outcomes(db, [trial_id]), strict=False))
    current = select(members.c.item_id).filter_by(
        collection_id=evaluation.collection_id, removed=None
    )
    held = set(db.scalars(current))
    quotable = [id for id in outcomes if id in held]
    shown = quotable[:: max(1, len(quotable) // TEXTS_SHOWN)][:TEXTS_SHOWN]
    series = _series(db, version, evaluation.collection_id, shown)
    return [
        GeneratedSample(
            source,
            outcome["text"],
            outcome.get("status"),
            outcome.get("reason"),
            outcome["reference_contradictions"],
        )
        for source, outcome in zip(series, (outcomes[id] for id in shown), strict=True)
    ]


def _newest(db: Connection, version: Version, run: StoredRun) -> list[GeneratedSample]:
    query = f"""
        SELECT r.item_id, g.text, g.status, g.reason FROM store.run_items r
        JOIN store.generations g USING (version_id, item_id, settings_id, potka)
        WHERE r.run = :run AND r.held AND g.candidate = 1 AND g.cluster IS NOT NULL
        ORDER BY r.position DESC LIMIT {TEXTS_SHOWN}
    """
    rows = db.execute(text(query), {"run": run.id}).all()[::-1]
    check = models.load(db, version).contradictions_in
    series = _series(db, version, run.collection_id, [row.item_id for row in rows])
    return [
        GeneratedSample(
            source,
            row.text,
            row.status,
            row.reason,
            [check(source, reference) for reference in source.texts[:2]],
        )
        for source, row in zip(series, rows, strict=True)
    ]


def _series(db: Connection, version: Version, collection_id: int, ids: list[UUID]) -> list[Series]:
    """Series with the columns that the generator expects."""
    input_spec = InputSpec(columns=collections.get(db, collection_id).columns)
    return [conform(source, version.columns) for source in items.load_series(db, ids, input_spec)]
