import pytest
from alembic import command
from alembic.script import ScriptDirectory
from sqlalchemy import text

from potka import schema
from potka.schema.migrate import alembic_config, upgrade
from potka.schema.tables import metadata
from potka.services.parsing.parse import ParserSpec, Sentence
from potka.services.store import items, models
from potka.services.store.database import digest

from ..generation.test_format1 import stored


def test_the_migrations_make_what_the_tables_declare(potka):
    with potka.runtime.database.begin() as db:
        config = alembic_config(db)
        command.check(config)
    assert ScriptDirectory.from_config(config).get_heads() == [schema.REVISION]


def test_migrating_a_filled_database_loses_nothing(news):
    news("grid news")
    before = news.sql("SELECT * FROM grids ORDER BY id, position")
    news("migrate")
    assert before
    assert news.sql("SELECT * FROM grids ORDER BY id, position") == before


def test_a_newer_database_is_refused(potka):
    potka.owner("UPDATE store.alembic_version SET version_num = '9999'")
    try:
        for asked in ("corpus list", "migrate"):
            assert "Upgrade Potka" in potka(asked, code=2).err
    finally:
        potka.owner("UPDATE store.alembic_version SET version_num = :own", own=schema.REVISION)


@pytest.mark.parametrize("table", metadata.tables.values(), ids=str)
def test_every_table_explains_itself(table):
    assert table.comment


def test_a_generator_and_its_drafts_from_revision_0001_stay_whole(potka):
    with potka.runtime.database.connect() as db:  # Nothing is committed.
        db.exec_driver_sql("DROP SCHEMA store CASCADE; CREATE SCHEMA store")
        command.upgrade(alembic_config(db), "0001")
        db.execute(
            text("""
                WITH model AS (INSERT INTO store.models (name, kind) VALUES ('old', 'generator')
                               RETURNING id),
                version AS (
                    INSERT INTO store.versions (model_id, number, champion, recipe, file, language,
                                                settings, items, notes, potka)
                    SELECT id, 1, true, gen_random_uuid(), :file, 'hr', '{}', '{}', '{}', '0.1.0'
                    FROM model RETURNING id)
                INSERT INTO store.generations (version_id, item_id, settings_id, candidate, text,
                                               reason, rules, statements)
                SELECT id, gen_random_uuid(), gen_random_uuid(), 1, text, reason, '{}', '[]'
                FROM version, (VALUES ('Vedro.', null), (null, 'No rows.')) drafts (text, reason)
            """),
            {"file": stored("full")},
        )
        upgrade(db)
        drafts = db.execute(text("SELECT text, reason, status FROM store.generations ORDER BY 1"))
        assert drafts.all() == [("Vedro.", None, None), (None, "No rows.", "none")]
        version = models.find(db, "old")
        assert version.settings == {"language": "hr"}
        assert models.file(db, version) == stored("full")


def test_a_document_and_its_parse_from_revision_0001_stay_whole(potka):
    input_spec = items.InputSpec(parser=ParserSpec(name="lexical", language="en"))
    source = digest("Rain. Wind.")
    id = digest("a", source, None, None, {})
    with potka.runtime.database.connect() as db:  # Nothing is committed.
        db.exec_driver_sql("DROP SCHEMA store CASCADE; CREATE SCHEMA store")
        command.upgrade(alembic_config(db), "0001")
        db.execute(
            text(r"""
                WITH parser AS (INSERT INTO store.settings VALUES (:parser, '{}')),
                item AS (INSERT INTO store.items (id, name, lot, size, text, source)
                         VALUES (:id, 'a', 0.5, 11, 'Rain. Wind.', :source)),
                corpus AS (INSERT INTO store.collections (name, kind, language, parser, parser_id)
                           VALUES ('old', 'corpus', 'en', '{}', :parser) RETURNING id),
                member AS (INSERT INTO store.members (collection_id, name, item_id, position, added)
                           SELECT id, 'a', :id, 1, 1 FROM corpus)
                INSERT INTO store.parses VALUES (:source, :parser, 2, E'Rain.\nWind.',
                    E'Rain\nWind', E'rain\nwind', E'X\nX', E'\n', E'\n', E'\n')
            """),
            {"id": id, "source": source, "parser": input_spec.parser_id},
        )
        upgrade(db)
        assert db.execute(text("SELECT * FROM sentences")).all() == [
            ("old", "a", 1, "Rain.", 0, "paragraph"),
            ("old", "a", 2, "Wind.", 0, "paragraph"),
        ]
        parse = [Sentence(f"{word}.", [word], [word.lower()], ["X"]) for word in ("Rain", "Wind")]
        assert list(items.load_documents(db, [id], input_spec)) == [(source, "Rain. Wind.", parse)]


def test_plain_text_keeps_its_hashes_and_shows_its_blocks(potka, tmp_path):
    content = "Kiša 🌧 pada\n\nIt rains. We wait."
    (tmp_path / "a.txt").write_text(content, encoding="utf-8")
    potka("corpus add one a.txt --lang=en --parser=lexical")
    potka("parse one")
    source = digest(content)
    assert potka.owner("SELECT id, source FROM store.items") == [
        (digest("a", source, None, None, {}), source)
    ]
    assert [list(row.values()) for row in potka.sql("SELECT * FROM blocks")] == [
        ["one", "a", 1, "heading", 0, 11, "Kiša 🌧 pada"],
        ["one", "a", 2, "paragraph", 13, 31, "It rains. We wait."],
    ]
    found = potka.column("SELECT block || ' ' || kind FROM sentences ORDER BY sentence")
    assert found == ["1 heading", "2 paragraph", "2 paragraph"]
