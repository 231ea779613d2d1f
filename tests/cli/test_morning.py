"""A schedule that collects files, applies the champion and writes what is new."""

import csv
from pathlib import Path

from ..made_up import stories, write_jsonl, write_levels
from .test_schedule import Generator, night, start


def written(pattern="out/*.csv"):
    (file,) = Path().glob(pattern)
    return [row["id"] for row in csv.DictReader(file.read_text().splitlines())]


def forecaster(potka, output):
    Path("archive").mkdir()
    write_levels("inbox/1.csv", 2, 5000, texts=False)
    options = f"--folder=archive --apply=today --apply-folder=inbox --output={output}"
    start(potka, Generator(), options=options)
    night(potka)
    assert written() == ["day-5000", "day-5001"]


def test_the_mornings_run_needs_no_glue(potka):
    forecaster(potka, "out/new.csv")

    write_levels("inbox/2.csv", 1, 5002, texts=False)
    Path("inbox/broken.csv").write_text("id,time,level\nx,06:00,high\n")
    failed = night(potka, code=1)
    assert (failed["outcome"], written()) == ("no growth", ["day-5002"])
    assert "broken.csv, line 2" in potka.value("SELECT reason FROM failures")

    Path("inbox/broken.csv").unlink()
    write_levels("archive/more.csv", 200, 1000)
    potka("job retry", failed["job"])
    assert potka.value(f"SELECT outcome FROM decisions WHERE job = {failed['job']}") == "no growth"
    assert night(potka)["outcome"] == "promoted"
    assert written() == ["day-5000", "day-5001", "day-5002"]
    assert potka.column("SELECT version FROM current_generations") == [2, 2, 2]

    potka("dataset add today --replace", "--time=time", write_changed("day-5000"))
    potka("model rollback m")
    assert potka.column("SELECT id FROM current_generations ORDER BY 1") == ["day-5001", "day-5002"]


def write_changed(id):
    Path("changed.csv").write_text(f"id,time,level\n{id},06:00,100\n{id},18:00,170\n")
    return "changed.csv"


def test_problems_show_everywhere_and_single_items_can_be_removed(potka):
    potka("corpus add items --lang=en --parser=lexical", write_jsonl("a.jsonl", stories(9)))
    potka("train items --name=m --preset=classic")
    write_jsonl("in/a.jsonl", stories(4, 100))
    Path("in/link.jsonl").symlink_to("nowhere")
    potka("schedule add m --cron='0 0 29 2 *' --apply=new --apply-folder=in --output=out/%Y.csv")
    said = "link.jsonl is a link that leads nowhere"
    assert said in potka("schedule run m", code=1).err
    assert len(written()) == 4
    assert said in potka("schedule list").err
    assert any(said in row["detail"] for row in potka.rows("status", code=1))
    (listed,) = potka.rows("schedule list")
    assert (listed["last_run"], Path(listed["problem_files"]).name) == ("failed", "link.jsonl")

    Path("in/link.jsonl").unlink()
    write_jsonl("in/a.jsonl", stories(3, 100))
    assert "nothing with the id" in potka("corpus remove new --id=story-101 --id=no", code=2).err
    potka("corpus remove new --id=story-100")
    potka("schedule run m")
    kept = ["story-101", "story-102"]
    assert sorted(written()) == potka.column("SELECT id FROM scores ORDER BY 1") == kept
    assert potka.rows("schedule list")[0]["problem_files"] is None
    potka("status")


def test_a_mended_file_is_learned_from_when_its_run_is_retried(potka):
    forecaster(potka, "out/new.csv")
    Path("archive/more.csv").write_text("id,time,level\nx,06:00,high\n")
    failed = night(potka, code=1)
    write_levels("archive/more.csv", 200, 1000)
    assert potka.rows("job retry", failed["job"])[0]["outcome"] == "promoted"


def test_a_second_run_adds_to_the_file_of_its_day(potka):
    forecaster(potka, "out/%Y.csv")
    write_levels("inbox/2.csv", 1, 5002, texts=False)
    night(potka)
    assert written() == ["day-5000", "day-5001", "day-5002"]


def test_collecting_takes_no_rows_or_texts_from_a_series(potka):
    forecaster(potka, "out/new.csv")
    write_levels("archive/data alone.csv", 120, texts=False)
    Path("inbox/a.csv").write_text("id,time,level\nsplit,06:00,100\nsplit,12:00,130\n")
    Path("inbox/b.csv").write_text("id,time,level\nsplit,18:00,160\n")
    night(potka)
    Path("inbox/a.csv").unlink()
    write_levels("inbox/2.csv", 1, 5002, texts=False)
    night(potka)
    assert potka.value("SELECT count(*) FROM series_texts") == 120
    assert potka.value("SELECT rows FROM series WHERE id = 'split'") == 3


def test_an_empty_inbox_is_no_fault_and_a_gap_is_told(potka):
    Path("inbox").mkdir()
    potka("corpus add items --lang=en --parser=lexical", write_jsonl("a.jsonl", stories(9)))
    potka("train items --name=m --preset=classic")
    potka("schedule add m --cron='0 0 29 2 *' --apply=new --apply-folder=inbox --output=new.csv")
    assert "no file was written" in potka("schedule run m").err
    Path("inbox/short.txt").write_text("One sentence.")
    assert "no result for 1 of them" in potka("schedule run m").err


def test_a_changed_file_replaces_its_documents_and_a_new_one_does_not(potka):
    potka("corpus add items --lang=en --parser=lexical", write_jsonl("in/a.jsonl", stories(9)))
    potka("train items --name=m --preset=classic")
    potka("schedule add m --cron='0 0 29 2 *' --folder=in")
    night(potka)
    write_jsonl("in/a.jsonl", [{"id": "story-0", "text": "Mended."}])
    write_jsonl("in/b.jsonl", [{"id": "story-1", "text": "Another's id."}])
    write_jsonl("in/c.jsonl", [{"id": "story-9", "text": "New."}])
    night(potka, code=1)
    assert potka.column("SELECT id FROM documents WHERE length(text) < 20 ORDER BY 1") == [
        "story-0",
        "story-9",
    ]
