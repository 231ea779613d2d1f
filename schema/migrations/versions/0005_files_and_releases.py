"""Key results by the release that made them, and record what schedules collect and write."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0005"
down_revision = "0004"

EARLIER = "0.1.0"
RELEASE = "The release of Potka that computed it."
KEYS = {
    "grids": "source, parser_id, settings_id",
    "transitions": "settings_id",
    "scores": "version_id, source, parser_id",
    "document_checks": "version_id, source, parser_id",
    "generations": "version_id, item_id, settings_id, candidate",
    "checks": "version_id, item_id",
}


def upgrade() -> None:
    _key_by_release()
    _add_contributions()
    _add_outputs()


def _key_by_release() -> None:
    for table in (*KEYS, "runs", "checked_corpora"):
        # With a constant default, PostgreSQL fills the column without rewriting the table.
        _add(table, "potka", sa.Text(), RELEASE, default=EARLIER)
        op.alter_column(table, "potka", server_default=None, schema="store")
    for table, key in KEYS.items():
        op.execute(f"""ALTER TABLE store.{table} DROP CONSTRAINT {table}_pkey,
                       ADD CONSTRAINT {table}_pkey PRIMARY KEY ({key}, potka)""")
    op.execute("""
        ALTER TABLE store.runs
        DROP CONSTRAINT runs_collection_id_version_id_settings_id_revision_key,
        ADD CONSTRAINT runs_collection_id_version_id_settings_id_revision_potka_key
            UNIQUE (collection_id, version_id, settings_id, revision, potka)
    """)
    _add("collections", "grid_potka", sa.Text(), "The release that made the grids that views show.")
    op.execute(
        f"UPDATE store.collections SET grid_potka = '{EARLIER}' WHERE grid_settings_id IS NOT NULL"
    )
    op.create_table(
        "checked_datasets",
        _owner("version_id", "versions", primary_key=True),
        _owner("collection_id", "collections", primary_key=True),
        sa.Column("potka", sa.Text(), nullable=False, comment=RELEASE),
        schema="store",
        comment="The release with which a version last checked a dataset.",
    )
    op.execute("""
        INSERT INTO store.checked_datasets SELECT DISTINCT version_id, collection_id, potka
        FROM store.checks JOIN store.members USING (item_id)
    """)


def _add_contributions() -> None:
    by_file = "Whether a collected file, and not a person, replaced or removed it."
    _add("members", "removed_by_file", sa.Boolean(), by_file, default="false")
    stamp = "Size and times of change when it was last taken, if ever."
    op.alter_column("collected_files", "stamp", nullable=True, comment=stamp, schema="store")
    _add("collected_files", "problem", sa.Text(), "What the last run could not take from it.")
    notation = "Its date order and decimal mark, if plain."
    _add("collected_files", "notation", JSONB(), notation, default="{}")
    met = "Files that a schedule has met. The row of a file that is gone stays."
    op.create_table_comment("collected_files", met, schema="store")
    op.create_table(
        "contributions",
        sa.Column("collection_id", sa.BigInteger(), primary_key=True),
        sa.Column("path", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text(), primary_key=True, comment="The user's id of the item."),
        _required(
            "key", sa.Text(), comment="What joins a series to its texts; nearly always its name."
        ),
        _required(
            "number", sa.BigInteger(), sa.Identity(), comment="The order in which they were taken."
        ),
        _required("content", sa.JSON(), comment="A document's hash, or a series' rows and texts."),
        sa.ForeignKeyConstraint(
            ["collection_id", "path"],
            ["store.collected_files.collection_id", "store.collected_files.path"],
            ondelete="CASCADE",
        ),
        sa.Index("contributions_collection_id_name_idx", "collection_id", "name"),
        schema="store",
        comment="What a collected file last gave to an item, so that a change replaces just that.",
    )


def _add_outputs() -> None:
    # A delivery now belongs to a schedule, and lasts only while its item is in the target.
    op.execute("""
        DELETE FROM store.deliveries d WHERE NOT EXISTS (
            SELECT FROM store.schedules s JOIN store.members m ON m.collection_id = s.target_id
            WHERE (s.model_id, m.item_id) = (d.model_id, d.item_id) AND m.removed IS NULL)
    """)
    op.execute("""
        ALTER TABLE store.deliveries DROP CONSTRAINT deliveries_model_id_fkey,
        ADD CONSTRAINT deliveries_model_id_fkey FOREIGN KEY (model_id)
            REFERENCES store.schedules (model_id) ON DELETE CASCADE
    """)
    path = "The output that shows it; null once that holds other items."
    op.alter_column("deliveries", "path", nullable=True, comment=path, schema="store")
    _add("deliveries", "failed", sa.Boolean(), "Only a reason was written.", default="false")
    op.create_table(
        "outputs",
        sa.Column("path", sa.Text(), primary_key=True, comment="With links resolved."),
        _owner("model_id", "models"),
        _required("intended", sa.Text(), comment="The path that the schedule named."),
        _required(
            "diverted", sa.Boolean(), comment="Whether that path held bytes of someone else's."
        ),
        _required("sha256", sa.Text()),
        _required("written_at", sa.DateTime(timezone=True), server_default=sa.func.now()),
        sa.Index("outputs_model_id_idx", "model_id"),
        schema="store",
        comment="Files that schedules wrote. One is replaced only while it has these bytes.",
    )


def _add(table: str, name: str, kind: Any, comment: str, default: str | None = None) -> None:
    """Add a column, which may be null only if it has no default."""
    column = sa.Column(name, kind, nullable=not default, server_default=default, comment=comment)
    op.add_column(table, column, schema="store")


def _required(name: str, *args: Any, **kwargs: Any) -> sa.Column[Any]:
    return sa.Column(name, *args, nullable=False, **kwargs)


def _owner(name: str, target: str, **kwargs: Any) -> sa.Column[Any]:
    reference = sa.ForeignKey(f"store.{target}.id", ondelete="CASCADE")
    return _required(name, sa.BigInteger(), reference, **kwargs)
