import pytest
from alembic import command
from alembic.script import ScriptDirectory
from sqlalchemy import text

from potka import schema
from potka.schema.migrate import alembic_config, upgrade
from potka.schema.tables import metadata
from potka.services.store import models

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
