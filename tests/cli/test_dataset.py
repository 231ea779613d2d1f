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
