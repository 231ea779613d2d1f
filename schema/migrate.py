"""Bring a database to the schema that this code needs."""

from importlib.resources import files

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection

# The key of the advisory lock that lets one migration run at a time. Its value is arbitrary.
_LOCK = 0x706F746B61


def alembic_config(db: Connection) -> Config:
    """Alembic's configuration for migrating on this connection."""
    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", "potka.schema:migrations")
    return config


def upgrade(db: Connection) -> None:
    """Migrate and replace the views in the caller's transaction, so a failure changes nothing."""
    db.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_LOCK})")
    # Waiting for a table's lock would hold up every query behind it.
    db.exec_driver_sql("SET LOCAL lock_timeout = '10s'")
    db.exec_driver_sql("CREATE SCHEMA IF NOT EXISTS store")
    command.upgrade(alembic_config(db), "head")
    for script in ("views.sql", "privileges.sql"):
        db.exec_driver_sql(files(__package__).joinpath(script).read_text(encoding="utf-8"))
