"""A corpus that was parsed by an earlier revision, under a code that was stored as it was given."""

from potka.services.parsing import parsers


def test_it_is_parsed_anew_and_its_views_stay_filled(potka, examples, monkeypatch):
    potka("corpus add drafts --lang=hr --parser=lexical", examples / "sazeci.jsonl")
    with monkeypatch.context() as earlier:
        earlier.setattr(parsers, "REVISION", 1)
        potka("grid drafts")
    potka.owner("UPDATE store.collections SET language = 'hrv'")
    views = "SELECT * FROM sentences", "SELECT * FROM grids"
    shown = [potka.sql(f"{view} ORDER BY 2, 3") for view in views]
    assert all(shown)

    potka("corpus add drafts --lang=hr", examples / "sazeci.jsonl")
    assert "parsed anew" in potka("parse drafts").err
    assert potka.owner("SELECT count(*) FROM store.parses GROUP BY parser_id") == [(12,), (12,)]
    assert [potka.sql(f"{view} ORDER BY 2, 3") for view in views] == shown
    assert "parsed anew" not in potka("parse drafts").err
