"""A database, its schedules' files and the command lines of release 0.1, under this code."""

import csv
import lzma
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer import BadParameter
from typer.main import get_command

from potka import __version__, load
from potka.cli.main import app
from potka.schema.migrate import upgrade
from potka.services.store.database import driver

FOLDER = Path(__file__).with_name("release_0_1")


def views(db, columns=None):
    """The rows of each public view. `columns` keeps only the views and columns that it names."""
    columns = columns or dict(
        db.exec_driver_sql("""
            SELECT table_name, string_agg(quote_ident(column_name), ',' ORDER BY ordinal_position)
            FROM information_schema.columns WHERE table_schema = 'public' GROUP BY 1
        """).all()
    )
    # A generator's settings gain its language, and are otherwise the same.
    columns["models"] = columns["models"].replace(",settings,", ",settings - 'language',")
    query = "SELECT ROW({})::text FROM public.{} ORDER BY 1"
    rows = {v: db.exec_driver_sql(query.format(names, v)).all() for v, names in columns.items()}
    return columns, rows


@pytest.fixture
def upgraded(potka, examples):
    """The dump's views before and after the migration, with its folders in the current one."""
    dump = lzma.decompress((FOLDER / "dump.sql.xz").read_bytes()).decode()
    with potka.runtime.database.begin() as db:
        # One transaction, so that the running workers never meet the old tables.
        db.exec_driver_sql("CREATE TEMP TABLE logins ON COMMIT DROP AS TABLE store.logins")
        db.exec_driver_sql("DROP SCHEMA store CASCADE")
        driver(db).execute(dump.replace("/desk", str(Path.cwd())).encode())
        db.exec_driver_sql("RESET ALL; INSERT INTO store.logins TABLE logins")
        columns, before = views(db)
        upgrade(db)
        _, after = views(db, columns)
    potka("migrate")
    for path, stamp in potka.owner("SELECT path, stamp FROM store.collected_files"):
        Path(path).parent.mkdir()
        shutil.copy(examples / Path(path).name, path)
        os.utime(path, ns=(int(stamp.split()[1]),) * 2)
    for name in ("scores.csv", "drafts.csv"):
        shutil.copy(FOLDER / name, name)
    return before, after


def written(path):
    return {row["id"]: row for row in csv.DictReader(Path(path).open(encoding="utf-8"))}


def test_views_keep_their_rows_and_models_work(potka, upgraded):
    before, after = upgraded
    assert after == before
    assert [view for view, rows in before.items() if not rows] == ["comparisons", "failures"]

    scores = "SELECT id, score FROM scores WHERE corpus = 'drafts' ORDER BY id"
    then = potka.sql(scores)
    # A number of the earlier release would show if it were used again.
    potka.owner("UPDATE store.scores SET score = score + 100")
    potka.owner("UPDATE store.generations SET text = 'Stale.'")
    potka("rank drafts --model=editor")
    assert potka.sql(scores) == [one | {"score": pytest.approx(one["score"])} for one in then]
    potka("model export editor editor.potka")
    texts = potka.column("SELECT text FROM documents WHERE corpus = 'drafts' ORDER BY id")
    again = [one.score for one in load("editor.potka").score(texts)]
    assert again == pytest.approx([one["score"] for one in then], abs=1e-5)

    for model in ("forecaster", "classic"):
        shown = f"SELECT text FROM generations WHERE model = '{model}'"
        assert potka.column(shown) == ["Stale."] * 4
        drafts = [row["text"] for row in potka.rows(f"generate tomorrow --model={model}")]
        assert len(drafts) == 4 and all(draft not in (None, "Stale.") for draft in drafts)
        assert sorted(potka.column(shown)) == sorted(drafts)


def test_stored_jobs_print_and_can_be_retried(potka, upgraded):
    first_columns = ["model", "id", "system", "model", "model", "model", "model", "id"]
    for job, column in enumerate(first_columns, 1):
        assert next(iter(potka.rows("job wait", job)[0])) == column
    # Ranking, cross-validating, a scheduled run and generating.
    for job in (2, 3, 6, 8):
        potka.owner("UPDATE store.jobs SET state = 'cancelled' WHERE id = :job", job=job)
        potka.owner("UPDATE store.steps SET state = 'skipped' WHERE job_id = :job", job=job)
        assert next(iter(potka.rows("job retry", job)[0])) == first_columns[job - 1]
    assert potka.column("SELECT DISTINCT state FROM jobs") == ["done"]


def test_schedules_go_on_and_lose_no_edit(potka, upgraded):
    inbox = Path("inbox/vrijeme-sutra.csv")
    header, *rows = inbox.read_text(encoding="utf-8").splitlines(keepends=True)
    day = "".join(row for row in rows if row.startswith("2027-01-11"))
    Path("fix.csv").write_text(header + day.replace(",SE,7,", ",SE,17,"), encoding="utf-8")
    potka("dataset add tomorrow fix.csv --replace")
    Path("inbox/new.csv").write_text(header + day.replace("01-11", "01-15"), encoding="utf-8")
    potka("schedule run forecaster")
    assert written("drafts.csv").keys() == {"2027-01-11", "2027-01-15"}
    inbox.write_text(header + day, encoding="utf-8")
    potka("schedule run forecaster")
    assert potka.column(
        "SELECT id FROM current_generations WHERE model = 'forecaster' ORDER BY 1"
    ) == [
        "2027-01-11",
        "2027-01-15",
    ]
    speeds = "SELECT number FROM observations WHERE dataset = 'tomorrow' AND id = '2027-01-11'"
    assert potka.value(f"""{speeds} AND "column" = 'brzina' AND row = 1""") == 17

    edited = Path("scores.csv").read_text(encoding="utf-8").replace("trajekt-a", "mine")
    Path("scores.csv").write_text(edited, encoding="utf-8")
    Path("articles/new.txt").write_text("Bura puše. Bura je jaka.", encoding="utf-8")
    potka("schedule run editor")
    assert Path("scores.csv").read_text(encoding="utf-8") == edited
    assert written("scores.2.csv").keys() == {"new"}


def test_results_of_another_release_show_until_they_are_made_again(weather, examples):
    potka = weather
    potka("corpus add drafts --lang=hr --parser=lexical", examples / "sazeci.jsonl")
    generator = lzma.decompress(
        (FOLDER.parents[1] / "generation/format1/classic.potka.xz").read_bytes()
    )
    Path("g.potka").write_bytes(generator)
    potka("model import g.potka --name=g")
    Path("wrong.csv").write_text(
        "id,text\n2027-01-11,Temperatura će biti 99 °C.\n", encoding="utf-8"
    )
    potka("dataset add tomorrow --replace --texts=wrong.csv", examples / "vrijeme-sutra.csv")
    commands = {"grid drafts": "grid_features", "check tomorrow --model=g": "findings"}
    for command in commands:
        potka(command)
    shown = {view: potka.sql(f"TABLE {view} ORDER BY 2, 3, 4, 5") for view in commands.values()}
    assert all(shown.values())
    potka.owner("DELETE FROM store.transitions WHERE potka <> :now", now=__version__)
    for table in ("grids", "transitions", "checks", "checked_datasets"):
        potka.owner(f"UPDATE store.{table} SET potka = '0.0.9'")
    potka.owner("UPDATE store.collections SET grid_potka = '0.0.9'")
    for command, view in commands.items():
        assert potka.sql(f"TABLE {view} ORDER BY 2, 3, 4, 5") == shown[view]
        potka(command)
        assert potka.sql(f"TABLE {view} ORDER BY 2, 3, 4, 5") == shown[view]
    for table in ("grids", "checks"):
        made_by = potka.owner(f"SELECT DISTINCT potka FROM store.{table} ORDER BY 1")
        assert made_by == [("0.0.9",), (__version__,)]
    potka("prune")
    for view, table in (("grid_features", "grids"), ("findings", "checks")):
        assert potka.owner(f"SELECT DISTINCT potka FROM store.{table}") == [(__version__,)]
        assert potka.sql(f"TABLE {view} ORDER BY 2, 3, 4, 5") == shown[view]


def command_lines(name):
    """Each line of the file as today's command and the words after its name."""
    root = get_command(app)
    for line in (FOLDER / name).read_text(encoding="utf-8").splitlines():
        command, words = root, shlex.split(line)[1:]
        while hasattr(command, "commands") and words and not words[0].startswith("-"):
            command = command.commands[words.pop(0)]
        yield line, command, words


def test_every_option_is_still_there():
    for line, command, words in command_lines("options.txt"):
        assert {*words} <= {o for p in command.params for o in p.opts + p.secondary_opts}, line


def test_every_documented_command_line_is_still_accepted():
    for line, command, words in command_lines("commands.txt"):
        if "--help" in words or hasattr(command, "commands"):
            continue
        try:
            command.make_context("potka", words)
        except BadParameter as error:
            # Prose leaves arguments out, and the files that the docs name are not here.
            assert re.search("^Missing|does not exist", error.format_message()), line
