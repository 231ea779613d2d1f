from pathlib import Path

from potka.services.jobs import lifecycle
from potka.services.store import collections, models
from potka.workers import plans

from ..made_up import stories, write_jsonl, write_levels

ADD = "--lang=en --parser=lexical"
SECRET = "Kovačević"


def showing(potka, word):
    views = potka.owner("SELECT viewname FROM pg_views WHERE schemaname = 'public'")
    return found_in(potka, word, [f"public.{view}" for (view,) in views])


def storing(potka, word):
    tables = potka.owner("SELECT tablename FROM pg_tables WHERE schemaname = 'store'")
    return found_in(potka, word, [f"store.{table}" for (table,) in tables])


def found_in(potka, word, relations):
    query = "SELECT 1 FROM {} r WHERE to_jsonb(r.*)::text ILIKE :pattern LIMIT 1"
    return {
        name.partition(".")[2]
        for name in relations
        if potka.owner(query.format(name), pattern=f"%{word}%")
    }


def pruned(potka, options="--days=0"):
    return {row["what"]: row["count"] for row in potka.rows(f"prune {options}") if row["count"]}


def versions(potka):
    return potka.column("SELECT version FROM models ORDER BY 1")


def cancelled_job(potka, corpus, model):
    """A job that has not begun, and that a retry can take up."""
    with potka.runtime.database.begin() as db:
        plan = plans.apply(db, collections.find(db, corpus), models.find(db, model))
        job = lifecycle.submit(db, plan.title, plan.steps)
        lifecycle.cancel(db, job)
    return job


def test_a_redacted_document_leaves_the_views_at_once_and_the_tables_at_a_prune(potka):
    potka(f"corpus add good {ADD}", write_jsonl("good.jsonl", stories(12)))
    potka("train good --name=m --preset=classic")
    named = {"id": "x", "group": SECRET, "text": f"{SECRET} came late. The others left."}
    potka(f"corpus add c {ADD}", write_jsonl("c.jsonl", [*stories(2, 100), named]))
    potka("rank c --model=m")
    assert {"links", "scores", "tokens"} <= showing(potka, SECRET)
    job = cancelled_job(potka, "c", "m")

    redacted = {"id": "x", "group": "X", "text": "Someone came late. The others left."}
    potka("corpus add c --replace", write_jsonl("x.jsonl", [redacted]))
    assert showing(potka, SECRET) == set()
    assert SECRET not in potka("report m --on=c --stored --output=-").out

    assert pruned(potka, "") == {}, "a retry would need the old text"
    potka("job retry", job)
    assert pruned(potka, "--dry-run") == {"items": 1}
    assert storing(potka, SECRET) >= {"items", "parses"}
    assert pruned(potka, "") == {"items": 1}
    assert storing(potka, SECRET) == set()
    assert len(potka.rows("rank c --model=m")) == 3


def test_a_redacted_series_leaves_the_views_and_stays_for_the_model_that_learned_it(potka):
    file = Path(write_levels("d.csv", 40))
    clean = file.read_text()
    wrong = f"The river stands at 977 cm, rising to 988 cm by evening, says {SECRET}."
    rows = "".join(f'x,{hour}:00,{level},"{wrong}"\n' for hour, level in (("06", 731), ("18", 767)))
    file.write_text(clean + rows)
    potka("dataset add d", file)
    potka("induce d --name=g --preset=classic")
    potka("generate d --model=g")
    potka("evaluate d --model=g")
    potka.owner(
        "INSERT INTO store.contradictions SELECT id, 999, 'x', :text, 'No.' FROM store.versions",
        text=wrong,
    )
    assert {"outcomes", "contradictions", "series_texts"} <= showing(potka, SECRET)
    assert potka.sql("SELECT * FROM generations WHERE id = 'x'")

    file.write_text(clean + "x,06:00,100,Low.\nx,18:00,110,Low.\n")
    potka("dataset add d --replace", file)
    # A model's rules and notes keep words that it learned, until the model is removed.
    assert showing(potka, SECRET) <= {"rules", "models"}
    for view in ("generations", "statements", "derivations"):
        assert potka.sql(f"SELECT * FROM {view} WHERE id = 'x'") == []
    assert pruned(potka) == {}
    # As after a prune of an item that the model was tested on.
    potka.owner("DELETE FROM store.outcomes")
    potka("report g --stored")

    potka("induce d --name=g --preset=classic")
    potka("model remove g@1")
    assert pruned(potka) == {"items": 1}
    assert storing(potka, SECRET) == set()


def test_old_versions_and_unused_results_go_and_what_is_needed_stays(potka, monkeypatch):
    for corpus, start in (("c", 0), ("other", 100)):
        potka(f"corpus add {corpus} {ADD}", write_jsonl("c.jsonl", stories(8, start)))
    for seed in range(1, 8):
        potka(f"train c --name=m --preset=classic --seed={seed}")
    for corpus, model in (("c", "m@1"), ("other", "m@2"), ("c", "m")):
        potka(f"rank {corpus} --model={model}")
    potka.owner("UPDATE store.models SET best_number = 3")
    potka("grid c --set=salience=3")
    # Results of a parser that nothing uses any more.
    for table in ("scores", "parses"):
        potka.owner(f"""
            INSERT INTO store.{table} SELECT (jsonb_populate_record(
                r, jsonb_build_object('parser_id', gen_random_uuid()))).*
            FROM store.{table} r ORDER BY job_id DESC LIMIT 1
        """)
    shown = [f"SELECT * FROM {view} ORDER BY 1, 2, 3, 4" for view in ("current_scores", "grids")]
    before = [potka.sql(query) for query in shown]

    assert pruned(potka, "") == {"scores": 1, "grids": 8, "parses": 1}
    assert "Would remove m@1, m@4, m@5." in potka("prune --days=0 --rollbacks=1 --dry-run").err
    assert versions(potka) == [1, 2, 3, 4, 5, 6, 7]

    # A running job that waits for a worker of another release.
    potka(f"corpus add new {ADD}", write_jsonl("c.jsonl", stories(2, 200)))
    with monkeypatch.context() as patch:
        patch.setattr(lifecycle, "__version__", "0.0.1")
        potka.detach("rank new --model=m@4")
    potka("prune --days=0 --rollbacks=1")
    assert versions(potka) == [2, 3, 4, 6, 7]
    assert [potka.sql(query) for query in shown] == before
    assert "m@6 is the champion again" in potka("model rollback m").err
