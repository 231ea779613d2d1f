-- The documented views: docs/sql.md describes each one in `public`. Views hold no data, so they are
-- not in a migration; `potka migrate` runs this file after the last one.
-- Views in `store` are joins that several of the others share.
-- A lateral subquery with OFFSET 0 is always an index probe. The planner takes every collection to
-- be of average size, and would scan a large one's results to answer a question about a small one.
-- Arrays are unnested side by side, with ROWS FROM. Indexing into text or JSON for each output row
-- would read the whole value each time, which is quadratic for a long document or a wide table.

-- Collections

CREATE OR REPLACE VIEW store.held AS
SELECT c.id AS collection_id, c.name AS collection, c.kind, c.parser, c.columns, c.parser_id,
       m.name, m.position, i.id AS item_id, i.group_name, i.lot, i.text, i.source, i.rating,
       i.fields, i.rows, i.cells, i.texts, i.ratings
FROM store.collections c
JOIN store.members m ON m.collection_id = c.id AND m.removed IS NULL
CROSS JOIN LATERAL (SELECT * FROM store.items WHERE id = m.item_id OFFSET 0) i;

-- A replaced item may have been redacted, so no view in `public` shows what was made from it.
CREATE OR REPLACE VIEW store.former AS
SELECT m.collection_id, m.name, m.item_id
FROM store.members m
WHERE m.removed IS NOT NULL AND NOT EXISTS (
    SELECT FROM store.members k
    WHERE (k.collection_id, k.name, k.item_id) = (m.collection_id, m.name, m.item_id)
      AND k.removed IS NULL);

CREATE OR REPLACE VIEW public.corpora AS
SELECT c.name AS corpus, c.language, c.parser ->> 'name' AS parser,
       (SELECT count(*) FROM store.members m
        WHERE m.collection_id = c.id AND m.removed IS NULL) AS documents,
       c.created_at
FROM store.collections c WHERE c.kind = 'corpus';
COMMENT ON VIEW public.corpora IS 'A row per corpus, with its language, parser and size.';

CREATE OR REPLACE VIEW public.documents AS
SELECT collection AS corpus, name AS id, group_name AS "group", rating, text, fields, position,
       lot < 0.25 AS held_out
FROM store.held WHERE kind = 'corpus';
COMMENT ON VIEW public.documents IS
    'A row per document. Scheduled retraining skips those where held_out is true.';

CREATE OR REPLACE VIEW public.datasets AS
SELECT c.name AS dataset, c.language,
       (SELECT count(*) FROM store.members m
        WHERE m.collection_id = c.id AND m.removed IS NULL) AS series,
       c.created_at
FROM store.collections c WHERE c.kind = 'dataset';
COMMENT ON VIEW public.datasets IS 'A row per dataset, with its language and size.';

CREATE OR REPLACE VIEW public.dataset_columns AS
SELECT c.name AS dataset, k.position, k.value ->> 'name' AS "column", k.value ->> 'kind' AS kind,
       (k.value -> 'attribute')::boolean AS attribute, k.value ->> 'compass' AS compass
FROM store.collections c, jsonb_array_elements(c.columns) WITH ORDINALITY k (value, position);
COMMENT ON VIEW public.dataset_columns IS
    'A row per column of a dataset. An attribute is constant within every series.';

CREATE OR REPLACE VIEW public.series AS
SELECT collection AS dataset, name AS id, json_array_length(rows) AS rows,
       cardinality(texts) AS texts, position, lot < 0.25 AS held_out
FROM store.held WHERE kind = 'dataset';
COMMENT ON VIEW public.series IS 'A row per series, with how many rows and texts it has.';

CREATE OR REPLACE VIEW public.series_texts AS
SELECT h.collection AS dataset, h.name AS id, t.number, t.text, t.rating
FROM store.held h, unnest(h.texts, h.ratings) WITH ORDINALITY t (text, rating, number);
COMMENT ON VIEW public.series_texts IS 'A row per text that came with a series.';

CREATE OR REPLACE VIEW public.observations AS
SELECT h.collection AS dataset, h.name AS id, r.row, k.value ->> 'name' AS "column",
       k.cell AS value,
       CASE WHEN json_typeof(k.val) = 'number' THEN k.val::text::float8 END AS number
FROM store.held h,
     ROWS FROM (json_array_elements(h.rows), json_array_elements(h.cells))
         WITH ORDINALITY r (vals, cells, row),
     ROWS FROM (jsonb_array_elements(h.columns), json_array_elements(r.vals),
                json_array_elements_text(r.cells)) k (value, val, cell)
WHERE k.value IS NOT NULL;
COMMENT ON VIEW public.observations IS
    'A row per cell of a series, as written and as a number. A direction is in degrees.';

-- Parses and grids, as the last job on each corpus made them

CREATE OR REPLACE VIEW store.lines AS
SELECT h.collection, h.name, s.text, s.forms, s.lemmas, s.tags, s.heads, s.relations, s.sentence,
       coalesce(s.block, 0) AS block,
       coalesce(p.kinds ->> (s.block - 1), 'paragraph') AS kind
FROM store.held h
CROSS JOIN LATERAL (SELECT *, jsonb_path_query_array(blocks, '$[*][0]') AS kinds FROM store.parses
                    WHERE (source, parser_id) = (h.source, h.parser_id) OFFSET 0) p,
     ROWS FROM (string_to_table(p.texts, E'\n'), string_to_table(p.forms, E'\n'),
                string_to_table(p.lemmas, E'\n'), string_to_table(p.tags, E'\n'),
                string_to_table(p.heads, E'\n'), string_to_table(p.relations, E'\n'),
                unnest(p.sentence_blocks))
         WITH ORDINALITY s (text, forms, lemmas, tags, heads, relations, block, sentence);

CREATE OR REPLACE VIEW public.sentences AS
SELECT collection AS corpus, name AS id, sentence, text, block, kind FROM store.lines;
COMMENT ON VIEW public.sentences IS
    'A row per sentence of a parsed document, with the number and kind of its block.';

CREATE OR REPLACE VIEW public.blocks AS
SELECT h.collection AS corpus, h.name AS id, b.block, b.value ->> 0 AS kind, k.start, k."end",
       substr(h.text, k.start + 1, k."end" - k.start) AS text
FROM store.held h
CROSS JOIN LATERAL (SELECT * FROM store.parses
                    WHERE (source, parser_id) = (h.source, h.parser_id) OFFSET 0) p,
     jsonb_array_elements(p.blocks) WITH ORDINALITY b (value, block),
     LATERAL (SELECT (b.value -> 1)::int, (b.value -> 2)::int) k (start, "end");
COMMENT ON VIEW public.blocks IS
    'A row per block of a parsed document. Paragraphs and list items are its running text.';

CREATE OR REPLACE VIEW public.tokens AS
SELECT l.collection AS corpus, l.name AS id, l.sentence, t.token, t.form, t.lemma, t.tag,
       t.head::int AS head, t.relation
FROM store.lines l,
     ROWS FROM (string_to_table(l.forms, E'\t'), string_to_table(l.lemmas, E'\t'),
                string_to_table(l.tags, E'\t'), string_to_table(l.heads, E'\t'),
                string_to_table(l.relations, E'\t'))
         WITH ORDINALITY t (form, lemma, tag, head, relation, token);
COMMENT ON VIEW public.tokens IS 'A row per token. The lexical parser gives no head or relation.';

CREATE OR REPLACE VIEW store.held_grids AS
SELECT h.collection, h.name, h.position, g.*
FROM store.held h
JOIN store.collections c ON c.id = h.collection_id
CROSS JOIN LATERAL (SELECT * FROM store.grids WHERE (source, parser_id, settings_id, potka)
                    = (h.source, h.parser_id, c.grid_settings_id, c.grid_potka) OFFSET 0) g;

CREATE OR REPLACE VIEW public.grids AS
SELECT g.collection AS corpus, g.name AS id, e.position, e.entity, e.roles, e.salient
FROM store.held_grids g,
     ROWS FROM (string_to_table(g.entities, E'\n'), string_to_table(g.roles, E'\n'),
                unnest(g.salient)) WITH ORDINALITY e (entity, roles, salient, position);
COMMENT ON VIEW public.grids IS
    'A row per entity of a document, with S, O, X or - for each sentence.';

CREATE OR REPLACE VIEW public.grid_cells AS
SELECT g.corpus, g.id, c.sentence, g.entity, c.role, g.salient
FROM public.grids g, string_to_table(g.roles, NULL) WITH ORDINALITY c (role, sentence);
COMMENT ON VIEW public.grid_cells IS 'A row per cell of an entity grid, including the empty cells.';

CREATE OR REPLACE VIEW public.grid_features AS
SELECT g.collection AS corpus, g.name AS id, f.position, f.feature, f.value
FROM store.held_grids g
JOIN store.transitions t USING (settings_id, potka),
     unnest(t.names, g.features) WITH ORDINALITY f (feature, value, position);
COMMENT ON VIEW public.grid_features IS 'A row per document and transition, with its probability.';

-- Models

CREATE OR REPLACE VIEW store.named AS
SELECT v.id AS version_id, m.name AS model, v.number AS version, m.kind, v.champion, v.model_id
FROM store.versions v JOIN store.models m ON m.id = v.model_id;

CREATE OR REPLACE VIEW public.models AS
SELECT n.model, n.version, n.kind, n.champion, c.name AS trained_on, cardinality(v.items) AS items,
       v.language, v.parser ->> 'name' AS parser, (v.settings -> 'seed')::bigint AS seed,
       v.settings, v.notes, v.clustering_id AS clustering, v.potka, v.job_id AS job, v.created_at
FROM store.named n
JOIN store.versions v ON v.id = n.version_id
LEFT JOIN store.collections c ON c.id = v.collection_id;
COMMENT ON VIEW public.models IS
    'A row per version of a model, with its settings and what it learned from.';

CREATE OR REPLACE VIEW public.training_items AS
SELECT n.model, n.version, i.name AS id, t.hash
FROM store.named n
JOIN store.versions v ON v.id = n.version_id
CROSS JOIN unnest(v.items) t (hash)
LEFT JOIN store.items i ON i.id = t.hash;
COMMENT ON VIEW public.training_items IS 'A row per item that a version learned from.';

CREATE OR REPLACE VIEW public.weights AS
SELECT n.model, n.version, w.position, w.feature_group, w.feature, w.weight
FROM store.weights w JOIN store.named n USING (version_id);
COMMENT ON VIEW public.weights IS
    'A row per feature of a ranker. The weight is null if the SVM has a non-linear kernel.';

CREATE OR REPLACE VIEW public.rules AS
SELECT n.model, n.version, r.cluster, r.left_side, r.right_side, r.probability, r.count, r.triggers
FROM store.rules r JOIN store.named n USING (version_id);
COMMENT ON VIEW public.rules IS
    'A row per rule of a generator. The cluster is null if the rule applies to all clusters.';

-- Results. A run is one version applied to one revision of a collection, by one release of Potka.
-- The newest run of a ranker's version is `latest`, and so is that of a generator's version and
-- decoding. Of a model's runs, the champion's newest is `current`.

CREATE OR REPLACE VIEW store.named_runs AS
SELECT r.id AS run, r.collection_id, r.revision, r.version_id, r.settings_id, r.job_id,
       c.name AS collection, n.model, n.version, n.kind, s.value AS settings,
       1 = row_number() OVER (PARTITION BY r.collection_id, r.version_id,
                                           CASE WHEN n.kind = 'generator' THEN r.settings_id END
                              ORDER BY r.revision DESC, r.finished_at DESC) AS latest,
       1 = row_number() OVER (PARTITION BY r.collection_id, n.model_id
                              ORDER BY n.champion DESC, r.revision DESC, r.finished_at DESC)
           AS current,
       r.potka
FROM store.runs r
JOIN store.collections c ON c.id = r.collection_id
JOIN store.named n USING (version_id)
JOIN store.settings s ON s.id = r.settings_id;

CREATE OR REPLACE VIEW store.run_items AS
SELECT r.run, r.collection_id, r.revision, r.version_id, r.settings_id, r.job_id, r.collection,
       r.model, r.version, r.kind, r.settings, r.latest, r.current, m.name, m.position,
       m.removed IS NULL AS held, m.item_id, i.group_name, i.source, i.cells, r.potka
FROM store.named_runs r
JOIN store.members m ON m.collection_id = r.collection_id
 AND m.added <= r.revision AND (m.removed IS NULL OR m.removed > r.revision)
CROSS JOIN LATERAL (SELECT * FROM store.items WHERE id = m.item_id OFFSET 0) i;

CREATE OR REPLACE VIEW store.run_scores AS
SELECT r.run, r.latest, r.current, r.collection AS corpus, r.model, r.version, r.position, r.held,
       r.version_id, r.item_id, s.source IS NULL AS failed, r.name AS id,
       r.group_name AS "group", s.score,
       CASE WHEN s.score IS NOT NULL THEN rank() OVER (
           PARTITION BY r.run, r.latest, r.current, r.collection, r.model, r.version, r.group_name
           ORDER BY s.score DESC NULLS LAST) END AS rank,
       CASE WHEN s.score IS NOT NULL THEN round(100 * cume_dist() OVER (
           PARTITION BY r.run, r.latest, r.current, r.collection, r.model, r.version,
                        s.score IS NULL
           ORDER BY s.score)::numeric, 2)::float8 END AS percentile,
       CASE WHEN s.source IS NULL THEN 'failed: see potka job show ' || r.job_id
            ELSE s.reason END AS reason
FROM store.run_items r
LEFT JOIN LATERAL (SELECT * FROM store.scores WHERE (version_id, source, parser_id, potka)
                   = (r.version_id, r.source, r.settings_id, r.potka) OFFSET 0) s ON true
WHERE r.kind = 'ranker';

CREATE OR REPLACE VIEW public.scores AS
SELECT corpus, model, version, id, "group", score, rank, percentile, reason, run
FROM store.run_scores WHERE latest AND held;
COMMENT ON VIEW public.scores IS
    'A row per document and version that ranked it. The rank is within its group.';

CREATE OR REPLACE VIEW public.current_scores AS
SELECT corpus, model, version, id, "group", score, rank, percentile, reason, run
FROM store.run_scores WHERE current AND held;
COMMENT ON VIEW public.current_scores IS
    'Like scores, for one version of each model: the champion, if it has ranked the corpus.';

CREATE OR REPLACE VIEW store.scored AS
SELECT r.run, r.collection, r.model, r.version, r.version_id, r.name, s.source, s.parser_id,
       s.links, s.features
FROM store.run_items r
CROSS JOIN LATERAL (SELECT * FROM store.scores WHERE (version_id, source, parser_id, potka)
                    = (r.version_id, r.source, r.settings_id, r.potka) OFFSET 0) s
WHERE r.latest AND r.held;

CREATE OR REPLACE VIEW public.links AS
SELECT s.collection AS corpus, s.model, s.version, s.name AS id, l.sentence, l.strength,
       l.text, l.next_text, s.run
FROM store.scored s
LEFT JOIN LATERAL (SELECT string_to_array(texts, E'\n') AS texts FROM store.parses
                   WHERE (source, parser_id) = (s.source, s.parser_id) OFFSET 0) p ON true,
     unnest(s.links, p.texts, p.texts[2:]) WITH ORDINALITY l (strength, text, next_text, sentence)
WHERE l.strength IS NOT NULL;
COMMENT ON VIEW public.links IS
    'A row per pair of adjacent sentences, with the strength of their link. A random pair has 0.';

CREATE OR REPLACE VIEW public.features AS
SELECT s.collection AS corpus, s.model, s.version, s.name AS id, w.position, w.feature_group,
       w.feature, s.features[w.position] AS value, w.weight, s.run
FROM store.scored s JOIN store.weights w USING (version_id)
WHERE cardinality(s.features) > 0;
COMMENT ON VIEW public.features IS
    'A row per scored document and feature. Value times weight sums to the score.';

CREATE OR REPLACE VIEW store.run_generations AS
SELECT r.run, r.latest, r.current, r.collection AS dataset, r.collection_id, r.model, r.version,
       r.position, r.held, r.version_id, r.item_id, g.item_id IS NULL AS failed,
       r.name AS id, r.cells, r.settings ->> 'decoder' AS decoder,
       coalesce(g.candidate, 1) AS candidate, g.text, g.cluster, g.rules, g.statements,
       CASE WHEN g.item_id IS NULL THEN 'failed: see potka job show ' || r.job_id
            ELSE g.reason END AS reason,
       CASE WHEN g.item_id IS NULL THEN 'none' ELSE g.status END AS status
FROM store.run_items r
LEFT JOIN LATERAL (SELECT * FROM store.generations WHERE (version_id, item_id, settings_id, potka)
                   = (r.version_id, r.item_id, r.settings_id, r.potka) OFFSET 0) g ON true
WHERE r.kind = 'generator';

CREATE OR REPLACE VIEW public.generations AS
SELECT dataset, model, version, id, candidate, text, reason, cluster, decoder, run, status
FROM store.run_generations WHERE latest AND held;
COMMENT ON VIEW public.generations IS
    'A row per candidate text, for each version and decoding that was run.';

CREATE OR REPLACE VIEW public.current_generations AS
SELECT dataset, model, version, id, text, reason, cluster, decoder, run, status
FROM store.run_generations WHERE current AND held AND candidate = 1;
COMMENT ON VIEW public.current_generations IS
    'The best text for each series and model: the champion''s, if it has written.';

CREATE OR REPLACE VIEW public.derivations AS
SELECT g.dataset, g.model, g.version, g.id, g.candidate, d.position, d.rule, g.run
FROM store.run_generations g, unnest(g.rules) WITH ORDINALITY d (rule, position)
WHERE g.latest AND g.held;
COMMENT ON VIEW public.derivations IS 'A row per rule that a generated text used, in order.';

CREATE OR REPLACE VIEW public.statements AS
SELECT g.dataset, g.model, g.version, g.id, g.candidate, s.position, s.value ->> 2 AS words,
       (s.value ->> 1)::int + 1 AS row, c.names[k.position] AS "column",
       j.cells -> (s.value ->> 1)::int ->> (k.position - 1) AS value, g.run, s.value ->> 3 AS fact
FROM store.run_generations g
JOIN (SELECT c.id, array_agg(k.value ->> 'name' ORDER BY k.position) AS names,
             array_agg(lower(k.value ->> 'name') ORDER BY k.position) AS lowered
      FROM store.collections c, jsonb_array_elements(c.columns) WITH ORDINALITY k (value, position)
      GROUP BY c.id) c ON c.id = g.collection_id,
     LATERAL (SELECT g.cells::jsonb, g.statements::jsonb OFFSET 0) j,
     jsonb_array_elements(j.statements) WITH ORDINALITY s (value, position),
     LATERAL (SELECT array_position(c.lowered, lower(s.value ->> 0))) k (position)
WHERE g.latest AND g.held AND k.position IS NOT NULL;
COMMENT ON VIEW public.statements IS
    'A row per value that a generated text states, with the cell that it came from.';

CREATE OR REPLACE VIEW store.checked AS
SELECT h.collection_id, h.collection, h.position, k.version_id, h.name, c.findings,
       h.texts
FROM store.held h JOIN store.checked_datasets k USING (collection_id)
CROSS JOIN LATERAL (SELECT findings FROM store.checks WHERE (version_id, item_id, potka)
                    = (k.version_id, h.item_id, k.potka) OFFSET 0) c
UNION ALL
SELECT h.collection_id, h.collection, h.position, k.version_id, h.name, c.findings, ARRAY[h.text]
FROM store.held h JOIN store.checked_corpora k USING (collection_id)
CROSS JOIN LATERAL (SELECT findings FROM store.document_checks
                    WHERE (version_id, source, parser_id, potka)
                        = (k.version_id, h.source, k.parser_id, k.potka) OFFSET 0) c;

CREATE OR REPLACE VIEW store.findings AS
SELECT c.collection_id, c.collection, c.position, c.version_id, c.name AS id, f.*,
       substr(c.texts[f.text_number], f.start + 1, f."end" - f.start) AS text
FROM store.checked c, LATERAL (
    SELECT coalesce(text_number, 1) AS text_number, sentence, start, "end", kind, probability,
           related, message, number,
           row_number() OVER (PARTITION BY text_number ORDER BY probability DESC, number)
               AS likeliest,
           reported IS NOT false AS reported
    FROM ROWS FROM (json_to_recordset(c.findings) AS (
             text_number int, sentence int, start int, "end" int, kind text, probability float8,
             related text, message text, reported boolean))
         WITH ORDINALITY f (text_number, sentence, start, "end", kind, probability, related,
                            message, reported, number)) f;

CREATE OR REPLACE VIEW public.findings AS
SELECT f.collection, n.model, n.version, f.id, f.sentence, f.start, f."end", f.kind, f.probability,
       f.related, f.message, f.text_number, f.text
FROM store.findings f JOIN store.named n USING (version_id) WHERE f.reported;
COMMENT ON VIEW public.findings IS 'A row per fault that a version found in a checked text.';

-- Clusters

CREATE OR REPLACE VIEW public.clusterings AS
SELECT c.name AS dataset, k.id AS clustering, s.value AS settings, k.notes, k.created_at
FROM store.clusterings k
JOIN store.collections c ON c.id = k.collection_id
JOIN store.settings s ON s.id = k.settings_id;
COMMENT ON VIEW public.clusterings IS 'A row per clustering of a dataset, with its settings.';

CREATE OR REPLACE VIEW public.clusters AS
SELECT k.dataset, k.clustering, c.number AS cluster, c.size, c.description
FROM public.clusterings k JOIN store.clusters c ON c.clustering_id = k.clustering;
COMMENT ON VIEW public.clusters IS 'A row per cluster, with its shape in words.';

CREATE OR REPLACE VIEW public.cluster_members AS
SELECT h.collection AS dataset, k.id AS clustering, h.name AS id, m.cluster
FROM store.held h
JOIN store.clusterings k USING (collection_id)
JOIN store.cluster_members m ON (m.clustering_id, m.item_id) = (k.id, h.item_id);
COMMENT ON VIEW public.cluster_members IS 'A row per series and clustering, with its cluster.';

CREATE OR REPLACE VIEW public.merges AS
SELECT k.dataset, k.clustering, m.node, m.left_node, m.right_node, m.height, m.size
FROM public.clusterings k JOIN store.merges m ON m.clustering_id = k.clustering;
COMMENT ON VIEW public.merges IS
    'A row per merge in a dendrogram. Leaves are numbered from 0, and size counts leaves.';

-- Evaluations

CREATE OR REPLACE VIEW store.named_evaluations AS
SELECT e.*, c.name AS collection, n.model, n.version
FROM store.evaluations e
JOIN store.collections c ON c.id = e.collection_id
LEFT JOIN store.named n USING (version_id);

CREATE OR REPLACE VIEW public.evaluations AS
SELECT e.id AS evaluation, e.title, e.collection, e.model, e.version, f.position, f.system,
       f.measure, f.subset, f.value, f.low, f.high, f.units, f.ties, f.nulls, f.signature,
       e.notes, e.created_at
FROM store.named_evaluations e JOIN store.figures f ON f.evaluation_id = e.id;
COMMENT ON VIEW public.evaluations IS
    'A row per system, measure and subset, with its 95 percent interval.';

CREATE OR REPLACE VIEW public.outcomes AS
SELECT e.id AS evaluation, e.title, e.collection, e.model, e.version, t.system,
       o.outcome ->> 'id' AS id, o.outcome::jsonb AS outcome
FROM store.named_evaluations e
CROSS JOIN unnest(e.systems, e.trials) t (system, trial_id)
JOIN store.outcomes o USING (trial_id)
WHERE NOT EXISTS (
    SELECT FROM store.former f JOIN store.trials k ON f.item_id = ANY (k.test)
    WHERE (k.id, f.collection_id, f.name) = (t.trial_id, e.collection_id, o.outcome ->> 'id'));
COMMENT ON VIEW public.outcomes IS 'A row per test item and system, with its result as JSON.';

CREATE OR REPLACE VIEW public.contradictions AS
SELECT n.model, n.version, c.name AS id, c.text, c.reason
FROM store.contradictions c JOIN store.named n USING (version_id)
WHERE NOT EXISTS (
    SELECT FROM store.former f JOIN store.versions v ON f.item_id = ANY (v.items)
    WHERE (v.id, f.name) = (c.version_id, c.name)
      AND f.collection_id = coalesce(v.collection_id, f.collection_id));
COMMENT ON VIEW public.contradictions IS
    'A row per claim in a training text that its data does not support.';

-- Jobs and schedules

CREATE OR REPLACE VIEW public.jobs AS
SELECT j.id AS job, j.title, j.state,
       (SELECT s.stage FROM store.steps s WHERE s.job_id = j.id AND s.state = 'running') AS stage,
       j.notes, j.created_at, j.finished_at
FROM store.jobs j;
COMMENT ON VIEW public.jobs IS 'A row per job, with its state and the stage that is running.';

CREATE OR REPLACE VIEW public.tasks AS
SELECT s.job_id AS job, t.id AS task, s.stage, t.queue, t.state, cardinality(t.items) AS items,
       t.attempt, t.worker, t.error, t.started_at, t.finished_at
FROM store.tasks t JOIN store.steps s ON s.id = t.step_id;
COMMENT ON VIEW public.tasks IS 'A row per task, with its worker, attempts and times.';

CREATE OR REPLACE VIEW public.failures AS
SELECT s.job_id AS job, t.id AS task, s.stage, i.name AS id, t.error AS reason
FROM store.tasks t
JOIN store.steps s ON s.id = t.step_id
LEFT JOIN store.items i ON cardinality(t.items) = 1 AND i.id = t.items[1]
WHERE t.state = 'failed';
COMMENT ON VIEW public.failures IS 'A row per failed task, with the item and the reason.';

CREATE OR REPLACE VIEW public.schedules AS
SELECT m.name AS model, c.name AS learns_from, s.cron, s.timezone, s.min_new, s.margin, s.paused,
       s.due_at, s.folder, s.texts_folder, t.name AS applies_to, s.target_folder AS apply_folder,
       s.output
FROM store.schedules s
JOIN store.models m ON m.id = s.model_id
JOIN store.collections c ON c.id = s.collection_id
LEFT JOIN store.collections t ON t.id = s.target_id;
COMMENT ON VIEW public.schedules IS 'A row per model that is retrained on a schedule.';

CREATE OR REPLACE VIEW public.collected_items AS
SELECT c.name AS collection, g.name AS id, g.path AS file
FROM store.contributions g
JOIN store.collections c ON c.id = g.collection_id
JOIN store.members m
  ON (m.collection_id, m.name) = (g.collection_id, g.name) AND m.removed IS NULL;
COMMENT ON VIEW public.collected_items IS
    'A row per item and file that a schedule collected it from.';

CREATE OR REPLACE VIEW public.file_problems AS
SELECT m.name AS model, f.path AS file, 'input' AS role, f.problem
FROM store.schedules s
JOIN store.models m ON m.id = s.model_id
JOIN store.collected_files f ON f.problem IS NOT NULL AND EXISTS (
    SELECT FROM (VALUES (s.collection_id, s.folder), (s.collection_id, s.texts_folder),
                        (s.target_id, s.target_folder)) watched (collection_id, folder)
    WHERE collection_id = f.collection_id AND starts_with(f.path || '/', folder || '/'))
UNION ALL
SELECT m.name, o.intended, 'output',
       o.intended || ' was edited, or is not this schedule''s, so the results are in '
       || o.path || '.'
FROM store.schedules s
JOIN store.models m ON m.id = s.model_id,
     LATERAL (SELECT * FROM store.outputs WHERE model_id = s.model_id
              ORDER BY written_at DESC LIMIT 1) o
WHERE o.diverted AND s.output IS NOT NULL;
COMMENT ON VIEW public.file_problems IS
    'A row per input file that a schedule could not read in full, or output that someone edited.';

CREATE OR REPLACE VIEW public.decisions AS
SELECT m.name AS model, d.job_id AS job, coalesce(d.outcome, j.state) AS outcome, d.reason,
       d.new_items, d.champion, d.challenger, d.created_at
FROM store.decisions d
JOIN store.models m ON m.id = d.model_id
JOIN store.jobs j ON j.id = d.job_id;
COMMENT ON VIEW public.decisions IS
    'A row per scheduled run: whether the challenger was promoted, and why.';

CREATE OR REPLACE VIEW public.comparisons AS
SELECT d.model, d.job, d.challenger, c.rival, c.measure, c.subset, c.units, c.rival_value,
       c.challenger_value, c.low
FROM public.decisions d JOIN store.comparisons c ON c.job_id = d.job;
COMMENT ON VIEW public.comparisons IS
    'A row per measure on which a new version was compared with an earlier one.';
