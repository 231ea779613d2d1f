"""Give drafts a status, generators their language, and findings a table."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    status = sa.Column("status", sa.Text(), comment="Null for a text that Potka 0.1 wrote.")
    op.add_column("generations", status, schema="store")
    op.execute("UPDATE store.generations SET status = 'none' WHERE text IS NULL")
    op.alter_column("generations", "reason", comment="Why the status is not ok.", schema="store")
    op.alter_column(
        "generations",
        "statements",
        comment="Column, row (from 0), words and fact of each stated value.",
        schema="store",
    )
    op.drop_constraint(op.f("generations_text_or_reason_check"), "generations", schema="store")
    checks = {
        "status": "status IN ('ok', 'incomplete', 'plain', 'none', 'false')",
        "text": "(text IS NULL) = (status = 'none')",
        "reason": "(reason IS NULL) = (status = 'ok')",
    }
    for name, check in checks.items():
        constraint = op.f(f"generations_{name}_check")
        op.create_check_constraint(constraint, "generations", check, schema="store")
    op.add_column(
        "versions",
        sa.Column("ok_share", sa.Double(), comment="Of a generator's held-out drafts."),
        schema="store",
    )
    op.create_table(
        "checks",
        sa.Column("version_id", sa.BigInteger(), nullable=False),
        sa.Column("item_id", sa.Uuid(), nullable=False),
        sa.Column("findings", sa.JSON(), nullable=False),
        sa.Column(
            "job_id", sa.BigInteger(), comment="The job that made this row. Never part of a key."
        ),
        sa.ForeignKeyConstraint(
            ["version_id"],
            ["store.versions.id"],
            name=op.f("checks_version_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("version_id", "item_id", name=op.f("checks_pkey")),
        schema="store",
        comment="What one version finds in the texts of an item.",
    )
    op.execute("""
        UPDATE store.versions v
        SET settings = v.settings || jsonb_build_object('language', v.language)
        FROM store.models m WHERE m.id = v.model_id AND m.kind = 'generator'
    """)
