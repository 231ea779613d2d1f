"""Give a ranker's findings their tables."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _owner(table: str, column: str, target: str) -> sa.ForeignKeyConstraint:
    name = op.f(f"{table}_{column}_fkey")
    return sa.ForeignKeyConstraint([column], [f"store.{target}.id"], name=name, ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "document_checks",
        sa.Column("version_id", sa.BigInteger(), nullable=False),
        sa.Column("source", sa.Uuid(), nullable=False),
        sa.Column("parser_id", sa.Uuid(), nullable=False),
        sa.Column(
            "findings",
            sa.JSON(),
            nullable=False,
            comment="Each sentence's likeliest, and whether it is reported.",
        ),
        sa.Column(
            "job_id", sa.BigInteger(), comment="The job that made this row. Never part of a key."
        ),
        _owner("document_checks", "version_id", "versions"),
        sa.PrimaryKeyConstraint(
            "version_id", "source", "parser_id", name=op.f("document_checks_pkey")
        ),
        schema="store",
        comment="What one version of a ranker finds in a text.",
    )
    op.create_table(
        "checked_corpora",
        sa.Column("version_id", sa.BigInteger(), nullable=False),
        sa.Column("collection_id", sa.BigInteger(), nullable=False),
        sa.Column("parser_id", sa.Uuid(), nullable=False),
        _owner("checked_corpora", "version_id", "versions"),
        _owner("checked_corpora", "collection_id", "collections"),
        sa.PrimaryKeyConstraint("version_id", "collection_id", name=op.f("checked_corpora_pkey")),
        schema="store",
        comment="The parser through which a version last checked a corpus.",
    )
