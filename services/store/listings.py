"""The queries behind the commands that list things. Most read the views that users query."""

from typing import Any

from sqlalchemy import Engine

from ..output.formats import Rows
from .query import stream

_VERSION = "model = %(model)s AND version = %(version)s"

_QUERIES = {
    "views": """
        SELECT table_name AS view,
               string_agg(column_name, ', ' ORDER BY ordinal_position) AS columns,
               obj_description(('public.' || quote_ident(table_name))::regclass) AS meaning
        FROM information_schema.columns WHERE table_schema = 'public'
        GROUP BY table_name ORDER BY 1""",
    "corpora": "SELECT * FROM public.corpora ORDER BY corpus",
    "documents": """
        SELECT id, "group", rating, text FROM public.documents
        WHERE corpus = %(name)s AND id = coalesce(%(id)s, id) ORDER BY position LIMIT %(limit)s""",
    "datasets": "SELECT * FROM public.datasets ORDER BY dataset",
    "columns": """
        SELECT "column", kind, attribute, compass FROM public.dataset_columns
        WHERE dataset = %(name)s ORDER BY position""",
    "series": """
        SELECT name AS id, cells AS rows, texts FROM store.held
        WHERE collection = %(name)s AND name = %(id)s""",
    "clusters": """
        SELECT c.cluster, (SELECT count(*) FROM public.cluster_members m
                           WHERE (m.clustering, m.cluster) = (c.clustering, c.cluster)) AS series,
               c.description
        FROM public.clusters c WHERE c.clustering = %(clustering)s ORDER BY c.cluster""",
    "models": """
        SELECT model, version, kind, champion, trained_on, items, parser, seed, created_at
        FROM public.models WHERE model = coalesce(%(model)s, model) ORDER BY model, version""",
    "version": f"""
        SELECT m.*, (SELECT jsonb_agg(jsonb_build_object(
                         'on', e.collection, 'measure', e.measure,
                         'value', round(e.value::numeric, 3))
                         ORDER BY e.created_at, e.position)
                     FROM public.evaluations e
                     WHERE (e.model, e.version, e.subset) = (m.model, m.version, 'all')
                       AND e.system = m.model || '@' || m.version) AS scores
        FROM public.models m WHERE {_VERSION}""",
    "figures": """
        SELECT system, measure, subset, value, low, high, units, ties, nulls, signature
        FROM public.evaluations WHERE evaluation = %(evaluation)s ORDER BY position""",
    "evaluation notes": "SELECT unnest(notes) FROM store.evaluations WHERE id = %(evaluation)s",
    "contradictions": """
        WITH tested AS (
            SELECT * FROM public.outcomes WHERE evaluation = %(evaluation)s
            AND system = (SELECT systems[1] FROM store.evaluations WHERE id = %(evaluation)s))
        SELECT id, system AS writer, outcome ->> 'text' AS text, reason
        FROM tested, jsonb_array_elements_text(outcome -> 'contradictions') reason
        UNION ALL
        SELECT id, 'person', r.text, reason
        FROM tested, ROWS FROM (jsonb_array_elements_text(outcome -> 'references'),
                             jsonb_array_elements(outcome -> 'reference_contradictions'))
                      r (text, reasons),
             jsonb_array_elements_text(r.reasons) reason
        ORDER BY 1, 2, 3""",
    "jobs": """
        SELECT job, state, stage, created_at, finished_at, title FROM public.jobs
        ORDER BY job DESC LIMIT %(limit)s""",
    "failures": """
        SELECT stage, id, reason FROM public.failures WHERE job = %(job)s ORDER BY task""",
    "failed jobs": """
        SELECT job, title FROM public.jobs
        WHERE state = 'failed' AND finished_at > now() - interval '7 days'
        ORDER BY job DESC LIMIT 5""",
    "schedules": """
        SELECT model, learns_from, cron, timezone, min_new, paused, due_at, applies_to,
               (SELECT outcome FROM public.decisions d WHERE d.model = s.model
                ORDER BY job DESC LIMIT 1) AS last_outcome,
               (SELECT state FROM public.decisions d JOIN public.jobs USING (job)
                WHERE d.model = s.model ORDER BY job DESC LIMIT 1) AS last_run,
               (SELECT string_agg(file, ', ' ORDER BY file) FROM public.file_problems p
                WHERE p.model = s.model) AS problem_files
        FROM public.schedules s ORDER BY model""",
    "file problems": """
        SELECT model, role, problem FROM public.file_problems
        ORDER BY role DESC, model, file LIMIT 20""",
    "decisions": """
        SELECT model, job, outcome, new_items, champion, challenger, reason FROM public.decisions
        WHERE job = ANY (%(jobs)s) ORDER BY job""",
}


def listing(database: Engine, subject: str, /, **parameters: Any) -> Rows:
    """The rows of the query with this name."""
    return stream(database, _QUERIES[subject], **parameters)
