from pathlib import Path


def test_gap_codes_and_scales_hold_for_what_is_added_later(potka):
    for day in "abc":
        Path(f"{day}.csv").write_text(f"id,step,temp\n,,0.1 °C\n{day},1,84\n{day},2,77\n", "utf-8")
    potka("dataset add d a.csv --data-line 3 --scale temp=0.1 --missing temp=77")
    assert "--scale temp=0.1 --missing=temp=77" in potka("dataset add d b.csv --data-line 3").err
    potka("dataset add d c.csv --data-line 3 --scale temp=1 --missing ''")
    query = "SELECT number FROM observations WHERE \"column\" = 'temp' ORDER BY id, row"
    assert potka.column(query) == [8.4, None, 8.4, None, 84, 77]


def test_output_is_utf8_in_an_ascii_locale(potka, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setitem(potka.environment, name, value)
    process = potka.start("sql 'SELECT chr(263) AS letter' --format csv", encoding="utf-8")
    assert process.communicate()[0].split() == ["letter", "ć"]
    refused = potka("sql", "SELECT '\udcc4\udc87'", code=2)
    assert "Set PYTHONUTF8=1" in refused.err


def test_a_series_named_after_its_file_is_corrected_only_by_the_same_dates(potka):
    def add(day, level):
        rows = f"time,level\n2027-01-{day} 06:00,{level}\n2027-01-{day} 12:00,2\n"
        Path("latest.csv").write_text(rows)
        potka("dataset add river latest.csv --replace")
        return potka.column(
            "SELECT number FROM observations WHERE row = 1 AND \"column\" = 'level' ORDER BY 1"
        )

    assert [add(10, 1), add(10, 3), add(11, 4)] == [[1], [3], [3, 4]]


def test_letters_after_one_number_are_no_unit(potka):
    Path("a.csv").write_text("id,level\n" + "".join(f"{n},{n}\n" for n in range(20)) + "x,1e3x\n")
    assert "1e3x" in potka("dataset add river a.csv", code=2).err


def test_a_note_that_holds_for_many_files_is_printed_once(potka, tmp_path):
    (tmp_path / "days").mkdir()
    for day in range(3):
        rows = f"Levels of the river\n\nid,time,level\nd{day},06:00,1\nd{day},12:00,2\n"
        (tmp_path / f"days/day {day}.csv").write_text(rows)
    (note,) = [line for line in potka("dataset add d days").err.splitlines() if "header" in line]
    assert note.startswith("days/day 0.csv (and 2 other files): passed over 1 line")
