"""Give documents and their parses blocks."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for table, name, kind, comment in (
        ("items", "blocks", JSONB, "Kind, start and end of each block that markup gives."),
        ("parses", "blocks", JSONB, "Kind, start and end of each block. Null in older parses."),
        ("parses", "sentence_blocks", ARRAY(sa.Integer), "Each sentence's block, from 1."),
    ):
        op.add_column(table, sa.Column(name, kind, comment=comment), schema="store")
