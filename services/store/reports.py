"""Gather what a report shows. Beyond one number a document, it reads only bounded samples."""

from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Connection, func, select, text

from ...schema.tables import members, parses, rules, weights
from ..coherence.settings import RankerSettings
from ..models.kinds import RANKER
from ..readers.items import Series
from ..readers.series.conform import conform
from ..report.dendrogram import Leaf
from ..report.excerpts import Scored
from ..report.generator import Cluster, GeneratorReport, Rule, Written
from ..report.measures import Evaluation, Figure
from ..report.page import About
from ..report.ranker import RankerReport, Ranking, Weight
from . import collections, evaluations, items, models
from .items import InputSpec
from .models import Version
from .parses import COLUMNS, decode

WEAKEST = 6
TEXTS = 5
RULES = 30
SHAPES = 12
MEMBERS = 50
"""Series from which a cluster's shape is estimated."""
SAMPLE = 400
"""Documents from which the spread of each feature is estimated."""

# Its own evaluations, and cross-validations of its settings on what it learned from. Those that
# flatter it are left out, as are experiments, contests and other decoders.
_MEASURED = """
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


class Measured(NamedTuple):
    id: UUID
    collection_id: int
    folds: bool
    baselines: bool


class Run(NamedTuple):
    id: int
    collection_id: int


def measured(db: Connection, version: Version, prefer: int | None = None) -> Measured | None:
    """The stored evaluation that says most about a version; on the collection `prefer`, if any."""
    asked = {"version": version.id, "name": str(version), "prefer": prefer or 0}
    row = db.execute(text(_MEASURED), asked).first()
    return Measured(*row) if row else None


def last_run(db: Connection, version: Version, on: int | None = None) -> Run | None:
    """On the collection `on`, or else rather on any other than the one that it learned from."""
    found = """
        SELECT id, collection_id FROM store.runs
        WHERE version_id = :version AND collection_id = coalesce(:on, collection_id)
        ORDER BY collection_id = :own, finished_at DESC LIMIT 1
    """
    own = version.snapshot.collection_id if version.snapshot else 0
    row = db.execute(text(found), {"version": version.id, "on": on, "own": own}).first()
    return Run(*row) if row else None


def gather(
    db: Connection, version: Version, on: int | None = None
) -> RankerReport | GeneratorReport:
    evaluation, run = measured(db, version, on), last_run(db, version, on)
    if version.kind is not RANKER:
        return _of_generator(db, version, evaluation, run)
    learned = select(*weights.c["feature_group", "feature", "weight"]).order_by(weights.c.position)
    return RankerReport(
        _about(db, version),
        _evaluation(db, evaluation) if evaluation else None,
        [Weight(*row) for row in db.execute(learned.filter_by(version_id=version.id))],
        RankerSettings.model_validate(version.settings).grid,
        _ranking(db, version, run) if run else None,
    )


def _learned_from(version: Version, run: Run) -> bool:
    return bool(version.snapshot and version.snapshot.collection_id == run.collection_id)


def _about(db: Connection, version: Version) -> About:
    found = text("SELECT * FROM public.models WHERE (model, version) = (:model, :number)")
    row = db.execute(found, {"model": version.model, "number": version.number}).one()
    what = "documents" if version.kind is RANKER else "series"
    facts = {
        "learned from": f"{row.items:,} {what} of {row.trained_on or 'another database'}",
        "language": row.language,
        "parser": row.parser,
        "standing": "champion" if row.champion else "not the champion",
        "made": f"{row.created_at:%Y-%m-%d}, by Potka {row.potka}",
    }
    known = {name: value for name, value in facts.items() if value}
    return About(str(version), version.kind.name, known, version.notes)


def _evaluation(db: Connection, which: Measured) -> Evaluation | None:
    found = """
        SELECT title, notes, system, measure, value, low, high, units FROM public.evaluations
        WHERE evaluation = :id AND subset = 'all' AND value IS NOT NULL ORDER BY position
    """
    rows = db.execute(text(found), {"id": which.id}).all()
    if not rows:
        return None
    how = "Each fold was measured by a model with the same settings that had not seen it."
    notes = [*[how] * which.folds, *rows[0].notes]
    return Evaluation(rows[0].title, [Figure(*row[2:]) for row in rows], notes)


def _ranking(db: Connection, version: Version, run: Run) -> Ranking:
    # The keys are sorted alone, and only the few vectors that are wanted are read.
    summary = f"""
        WITH scored AS MATERIALIZED (
            SELECT r.name, s.source, s.parser_id, s.potka, s.score {_SCORED}),
        chosen AS (
            (SELECT true AS weak, * FROM scored WHERE score IS NOT NULL
             ORDER BY score, name COLLATE "C" LIMIT {WEAKEST})
            UNION ALL
            (SELECT false, * FROM scored WHERE score IS NOT NULL ORDER BY source LIMIT {SAMPLE}))
        SELECT c.weak, c.name, c.source, c.parser_id, c.score, s.links, s.features
        FROM chosen c JOIN store.scores s USING (source, parser_id, potka)
        WHERE s.version_id = :version
        ORDER BY c.score, c.name COLLATE "C"
    """
    rows = db.execute(text(summary), {"run": run.id, "version": version.id}).all()
    scores = db.scalar(text(f"SELECT array_agg(s.score) {_SCORED}"), {"run": run.id}) or []
    ranker = models.load(db, version)

    def scored(row: Any) -> Scored:
        parse = select(*COLUMNS).where(parses.c.source == row.source)
        columns = db.execute(parse.where(parses.c.parser_id == row.parser_id)).one()
        sentences = decode(columns)
        written = "\n".join(sentence.text for sentence in sentences)
        findings = ranker.findings(written, sentences) if ranker.checker else None
        return Scored(row.name, row.score, sentences, row.links, row.features, findings)

    return Ranking(
        corpus=collections.get(db, run.collection_id).name,
        learned_from=_learned_from(version, run),
        scores=[score for score in scores if score is not None],
        unscored=scores.count(None),
        features=[row.features for row in rows if not row.weak],
        weakest=[scored(row) for row in rows if row.weak],
    )


def _of_generator(
    db: Connection, version: Version, evaluation: Measured | None, run: Run | None
) -> GeneratorReport:
    generator = models.load(db, version)
    clustering = generator.clustering
    learned = rules.c["cluster", "left_side", "right_side", "probability", "count", "triggers"]
    top = select(*learned).order_by(rules.c["count"].desc(), rules.c.position).limit(RULES)
    return GeneratorReport(
        about=_about(db, version),
        evaluation=_evaluation(db, evaluation) if evaluation else None,
        held_out=_held_out(db, version, evaluation) if evaluation else [],
        dataset=collections.get(db, run.collection_id).name if run else None,
        learned_from=bool(run and _learned_from(version, run)),
        newest=_newest(db, version, run) if run else [],
        stated=list(generator.tolerances()),
        clusters=[
            Cluster(number, size, shape, _members(db, version, number))
            for number, size, shape in clustering.clusters()[:SHAPES]
        ],
        leaves=[Leaf(*leaf) for leaf in clustering.leaves()],
        merges=[merge[:3] for merge in clustering.merges()],
        rules=[Rule(*row) for row in db.execute(top.filter_by(version_id=version.id))],
        all_rules=db.scalar(select(func.count()).where(rules.c.version_id == version.id)) or 0,
    )


def _members(db: Connection, version: Version, cluster: int) -> list[Series]:
    if version.snapshot is None:
        return []
    # Ids are hashes, so the lowest are a random sample.
    found = f"""
        SELECT item_id FROM store.cluster_members JOIN store.versions v USING (clustering_id)
        WHERE v.id = :version AND cluster = :cluster ORDER BY item_id LIMIT {MEMBERS}
    """
    ids = list(db.scalars(text(found), {"version": version.id, "cluster": cluster}))
    return _series(db, version, version.snapshot.collection_id, ids)


def _held_out(db: Connection, version: Version, which: Measured) -> list[Written]:
    """Spread evenly over one trial's items, and so chosen without regard to how they came out."""
    trial_id = next(iter(evaluations.systems(db, which.id).values()))[0]
    tested = evaluations.load_trial(db, trial_id).test
    # A replaced item may have been redacted, and a prune then removes all of its trial's outcomes.
    outcomes = dict(zip(tested, evaluations.load_outcomes(db, [trial_id]), strict=False))
    current = select(members.c.item_id).filter_by(collection_id=which.collection_id, removed=None)
    held = set(db.scalars(current))
    quotable = [id for id in outcomes if id in held]
    shown = quotable[:: max(1, len(quotable) // TEXTS)][:TEXTS]
    series = _series(db, version, which.collection_id, shown)
    return [
        Written(
            one,
            made["text"],
            made.get("status"),
            made.get("reason"),
            made["reference_contradictions"],
        )
        for one, made in zip(series, (outcomes[id] for id in shown), strict=True)
    ]


def _newest(db: Connection, version: Version, run: Run) -> list[Written]:
    found = f"""
        SELECT r.item_id, g.text, g.status, g.reason FROM store.run_items r
        JOIN store.generations g USING (version_id, item_id, settings_id, potka)
        WHERE r.run = :run AND r.held AND g.candidate = 1 AND g.cluster IS NOT NULL
        ORDER BY r.position DESC LIMIT {TEXTS}
    """
    rows = db.execute(text(found), {"run": run.id}).all()[::-1]
    check = models.load(db, version).contradictions_in
    series = _series(db, version, run.collection_id, [row.item_id for row in rows])
    return [
        Written(one, row.text, row.status, row.reason, [check(one, own) for own in one.texts[:2]])
        for one, row in zip(series, rows, strict=True)
    ]


def _series(db: Connection, version: Version, collection_id: int, ids: list[UUID]) -> list[Series]:
    """As the generator sees them."""
    input_spec = InputSpec(columns=collections.get(db, collection_id).columns)
    return [conform(one, version.columns) for one in items.load_series(db, ids, input_spec)]
