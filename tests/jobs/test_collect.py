"""What a run takes from its folders."""

import json
import os
import shutil
from pathlib import Path
from unittest import mock

from potka.services.readers import folders
from potka.services.store import incoming

from .desk import drafts


def test_a_correction_stands_until_a_file_changes_that_item(desk):
    desk.put("today/1.csv", {"x": {6: 14, 12: 15}, "y": {6: 1}})
    desk.collect()
    desk.correct("today", {"x": {6: 41, 12: 15}})
    desk.put("today/2.csv", {"z": {6: 2}, "x": {18: 16}})
    desk.put("today/1.csv", {"x": {6: 14, 12: 15}, "y": {6: 3}})
    desk.collect()
    Path("today/done").mkdir()
    Path("today/1.csv").rename("today/done/1.csv")
    desk.collect()
    assert desk.held() == {"x": {6: 41, 12: 15, 18: 16}, "y": {6: 3}, "z": {6: 2}}
    desk.put("today/done/1.csv", {"x": {6: 20, 12: 15}})
    desk.collect()
    assert desk.held() == {"x": {6: 20, 12: 15, 18: 16}, "z": {6: 2}}


def test_a_correction_stands_when_its_file_is_rotated(desk):
    desk.put("today/latest.csv", {"x": {6: 14, 12: 15}})
    desk.collect()
    desk.correct("today", {"x": {6: 41, 12: 15}})
    Path("today/latest.csv").rename("today/monday.csv")
    desk.put("today/latest.csv", {"y": {6: 1}})
    desk.collect()
    assert desk.held() == {"x": {6: 41, 12: 15}, "y": {6: 1}}


def test_what_was_corrected_before_the_first_run_stands(desk):
    desk.put("archive/1.csv", {"x": {6: 14}, "y": {6: 1}})
    desk.potka("dataset add archive archive")
    desk.correct("archive", {"x": {6: 41}})
    desk.potka("dataset remove archive --id y --id first")
    assert desk.collect("archive") is None
    assert desk.held("archive") == {"x": {6: 41}}


def test_a_correction_leaves_the_way_that_files_are_read(desk):
    desk.put("today/1.csv", "station,time,level\nx,06:00,1\n")
    desk.potka("dataset add today today --id station")
    desk.correct("today", {"x": {6: 2}})
    desk.put("today/2.csv", "station,time,level\ny,06:00,3\n")
    assert desk.collect() is None
    assert desk.held() == {"x": {6: 2}, "y": {6: 3}}


def test_only_new_and_changed_files_are_read(desk):
    for day in range(5):
        desk.put(f"today/{day}.csv", {f"day-{day}": {6: day}})
    desk.collect()
    desk.put("today/5.csv", {"day-5": {6: 5}})
    before = Path("today/2.csv").stat()
    Path("today/2.csv").write_text(Path("today/2.csv").read_text().replace(",2\n", ",7\n"))
    os.utime("today/2.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    with mock.patch.object(incoming.readers, "rows_in", wraps=incoming.readers.rows_in) as read:
        desk.collect()
    assert [Path(call.args[0]).name for call in read.call_args_list] == ["2.csv", "5.csv"]
    assert desk.held()["day-2"] == {6: 7}


def test_a_row_joins_its_series_when_the_first_file_is_gone(desk):
    desk.put("today/1.csv", {"x": {12: 130, 18: 160}})
    desk.collect()
    Path("today/1.csv").unlink()
    desk.put("today/2.csv", {"x": {6: 100}})
    desk.collect()
    assert [*desk.held()["x"].items()] == [(6, 100), (12, 130), (18, 160)]


def test_the_later_file_wins_a_row_until_it_lets_go(desk):
    for name, level in (("a", 14), ("b", 2), ("c", 14), ("d", 5)):
        desk.put(f"today/{name}.csv", {"x": {6: level}})
        desk.collect()
        assert desk.held() == {"x": {6: level}}
    desk.put("today/a.csv", {"x": {6: 14, 12: 1}})
    desk.collect()
    assert desk.held() == {"x": {6: 5, 12: 1}}
    desk.put("today/d.csv", {})
    desk.collect()
    assert desk.held() == {"x": {6: 14, 12: 1}}


def test_the_later_issue_wins_whichever_file_comes_last(desk):
    header = "id,issued,time,level\n"
    desk.put("first.csv", f"{header}w,1,06:00,1\n")
    desk.potka("dataset add today first.csv --issued issued")
    desk.put("today/new.csv", f"{header}x,2,12:00,20\n")
    desk.collect()
    desk.put("today/late.csv", f"{header}x,1,06:00,10\nx,1,12:00,11\n")
    desk.collect()
    assert desk.held()["x"] == {6: 10, 12: 20}


def test_a_bad_row_is_reported_though_skip_bad_was_once_given(desk):
    desk.correct("today", {"w": {6: 1}}, "--skip-bad")
    desk.put("today/1.csv", {"typo": {6: 1, 12: 2}, "ragged": {6: 3, 12: 4}})
    desk.collect()
    bad = "id,time,level\ntypo,06:00,5\ntypo,12:00,1O\nragged,06:00,6\nragged,12:00,7,5\n"
    desk.put("today/1.csv", f"{bad}good,06:00,8\n")
    for _ in range(2):
        problems = desk.run()
        assert "1.csv, line 3" in problems and "1.csv, line 5" in problems
    expected = {"w": "Sum 1.", "typo": "Sum 3.", "ragged": "Sum 7.", "good": "Sum 8."}
    assert drafts("drafts.csv") == expected
    Path("today").rename("unmounted")
    assert "no folder" in desk.collect()
    Path("unmounted").rename("today")
    assert "1.csv, line 3" in desk.collect()
    Path("today/1.csv").unlink()
    assert desk.run() is None
    assert desk.potka.sql("SELECT * FROM file_problems") == []


def test_a_row_of_no_known_series_holds_back_its_file_alone(desk):
    desk.put("today/1.csv", "id,time,level\nx,06:00,1\n,12:00,99\n")
    desk.put("today/2.csv", {"y": {6: 2}})
    assert "None of it was taken" in desk.collect()
    assert desk.held() == {"y": {6: 2}}


def test_a_dead_link_and_a_pipe_hold_up_nothing(desk):
    Path("today/a.csv").symlink_to("nowhere.csv")
    Path("today/folder").symlink_to("unmounted")
    os.mkfifo("today/b.csv")
    desk.put("today/c.csv", {"x": {6: 1}})
    problems = desk.collect()
    assert all(f"today/{name} is" in problems for name in ("a.csv", "folder", "b.csv"))
    assert desk.held() == {"x": {6: 1}}


def test_training_data_keeps_what_an_overwritten_file_gave(desk):
    for day in ("mon", "tue"):
        desk.put("archive/latest.csv", {day: {6: 1}})
        desk.collect("archive")
    assert desk.held("archive").keys() == {"first", "mon", "tue"}


def test_texts_join_their_series_in_either_order_and_can_be_mended(desk):
    def collect():
        assert desk.collect("archive", texts_folder=str(Path("texts").absolute())) is None
        return desk.potka.owner("SELECT id, text FROM series_texts ORDER BY id")

    desk.put("texts/all.csv", "id,text\nx,Erly.\ny,Late.\n")
    desk.put("archive/x.csv", {"x": {6: 1}})
    assert collect() == [("x", "Erly.")]
    desk.put("archive/y.csv", {"y": {6: 2}, "x": {12: 3}})
    desk.put("archive/z.csv", "time,level\n06:00,4\n12:00,5\n")
    assert collect() == [("x", "Erly."), ("y", "Late.")]
    desk.put("texts/all.csv", "id,text\nx,Early.\n")
    desk.put("texts/z.txt", "By its file's name.")
    assert [text for _, text in collect()] == ["Early.", "Late.", "By its file's name."]

    desk.put("texts/w.csv", "id,text\nw,Waits.\n")
    collect()
    desk.correct("archive", {"x": {6: 1, 12: 3}})
    desk.potka("prune --days=0")
    stored = str(desk.potka.owner("SELECT content FROM store.contributions"))
    assert "Early." not in stored and "By its file" in stored
    desk.put("texts/all.csv", "id,text\nx,Early.\n")
    desk.put("archive/w.csv", {"w": {6: 1}})
    assert {text for _, text in collect()} == {"Waits.", "Late.", "By its file's name."}
    desk.potka("dataset remove archive --id x")
    desk.put("archive/x.csv", {"x": {6: 2}})
    assert "x" not in dict(collect())


def test_a_file_is_read_with_the_remembered_options_and_its_neighbours_dates(desk):
    desk.put("first.csv", "id,time,level\nw,2027-01-01T06:00,10\n")
    desk.potka("dataset add river first.csv --scale level=0.1 --missing level=99")
    desk.put("river/1.csv", "id,time,level\nx,03/04/2027 06:00,20\nx,03/04/2027 12:00,99\n")
    assert "--date-order" in desk.collect("river")
    desk.put("river/2.csv", "id,time,level\ny,13/04/2027 06:00,30\n")
    assert desk.collect("river") is None
    assert desk.potka.owner("SELECT rows FROM store.held WHERE name = 'x'") == [
        ([["2027-04-03T06:00:00", 2], ["2027-04-03T12:00:00", None]],)
    ]


def test_a_document_leaves_with_its_row_and_may_move_to_another_file(desk):
    def put(name, **texts):
        rows = (json.dumps({"id": id, "text": text}) for id, text in texts.items())
        desk.put(f"articles/{name}.jsonl", "\n".join(rows))

    put("a", one="One.", two="Two.", three="Three.")
    desk.potka("corpus add articles articles --lang=en --parser=lexical")
    desk.put("articles/page.md", "# Title\n\nSome *text*.")
    desk.collect("articles")
    put("b", two="Moved.", one="Another's id.")
    put("a", one="One.")
    assert "'one' is in" in desk.collect("articles")
    expected = {"one": "One.", "two": "Moved.", "page.md": "Title\n\nSome text."}
    assert desk.texts("articles") == expected
    shutil.rmtree("articles")
    assert "no folder" in desk.collect("articles")
    assert desk.texts("articles") == expected


class Writer:
    """A clock, and a slow program that appends a piece to a file at each of some seconds."""

    def __init__(self, path, pieces):
        self.path, self.pieces, self.now, self.seen = path, pieces, 1000.0, []
        path.write_text("level\n3")
        os.utime(path, (self.now, self.now))

    def sleep(self, seconds):
        self.now += seconds
        self.append(self.pieces.get(self.now - 1000))

    def append(self, piece):
        if piece:
            self.path.write_text(self.path.read_text() + piece)

    def read(self, path, stamp):
        self.seen.append(Path(path).read_text())
        self.append(self.pieces.pop("while it is read", None))

    def wait(self):
        return folders.read_when_still([str(self.path)], self.read, 5, lambda: self.now, self.sleep)


def test_a_file_is_read_once_it_has_stopped_changing(tmp_path):
    writer = Writer(tmp_path / "a.csv", {4: "0", 8: "\n"})
    assert (writer.wait(), writer.seen, writer.now) == ([], ["level\n30\n"], 1013)


def test_a_file_that_changes_as_it_is_read_is_read_again(tmp_path):
    writer = Writer(tmp_path / "a.csv", {"while it is read": "0\n"})
    assert (writer.wait(), writer.seen[-1]) == ([], "level\n30\n")


def test_a_file_that_never_stops_is_left(tmp_path):
    writer = Writer(tmp_path / "a.csv", dict.fromkeys(range(100), "0"))
    assert (writer.wait(), writer.seen) == ([str(writer.path)], [])


def test_a_failed_download_takes_nothing_away(desk):
    desk.put("today/1.csv", {"x": {6: 14}})
    desk.collect()
    for content in ("<html><body>503 Service Unavailable</body></html>", ""):
        desk.put("today/1.csv", content)
        assert "its items stay" in desk.collect()
        assert desk.held() == {"x": {6: 14}}
    desk.put("today/1.csv", {"y": {6: 1}})
    assert desk.collect() is None and desk.held() == {"y": {6: 1}}
