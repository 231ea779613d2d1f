"""Migrate a database, and check that it is ready for this release."""

import secrets

from psycopg import sql
from sqlalchemy import Connection, Engine, insert, select, text

from ... import schema
from ...schema.tables import logins
from ..errors import SetupError
from .database import driver, translating_errors
lazy from ...schema.migrate import upgrade

OLDEST_POSTGRESQL = 14


def migrate(database: Engine) -> None:
    with database.begin() as db:
        migrate_within(db)


def migrate_within(db: Connection) -> None:
    """Migrate in the caller's transaction."""
    _check_server(db)
    _refuse_newer(revision(db))
    upgrade(db)
    with translating_errors():
        _grant_reader(db)


def check(database: Engine) -> None:
    """Raise SetupError unless the database has this release's schema."""
    with database.connect() as db:
        found = revision(db)
    _refuse_newer(found)
    if found != schema.REVISION:
        raise SetupError("The database is not set up for this Potka. Run: potka migrate")


def revision(db: Connection) -> str | None:
    """The last migration that the database has had, or None if it has not been set up."""
    if db.scalar(text("SELECT to_regclass('store.alembic_version')")) is None:
        return None
    return str(db.scalar(text("SELECT version_num FROM store.alembic_version")) or "") or None


def _refuse_newer(found: str | None) -> None:
    if found is not None and found > schema.REVISION:
        raise SetupError("A newer Potka has migrated this database. Upgrade Potka here too.")


def _check_server(db: Connection) -> None:
    info = driver(db).info
    if info.server_version < OLDEST_POSTGRESQL * 10_000:
        raise SetupError(f"Potka needs PostgreSQL {OLDEST_POSTGRESQL} or later.")
    if info.parameter_status("server_encoding") != "UTF8" or not db.scalar(
        text("SELECT 'Č' ILIKE 'č'")
    ):
        raise SetupError(
            "The database must be UTF-8 with a Unicode locale. Make one with: "
            "createdb --template template0 --encoding UTF8 --locale C.UTF-8 potka"
        )


def _grant_reader(db: Connection) -> None:
    """Create the read-only login of `potka sql`, if the database's user may create roles."""
    login = db.execute(select(logins)).first()
    if login is None:
        # Roles belong to the whole server, where several databases may hold a Potka.
        name, password = f"potka_reader_{secrets.token_hex(4)}", secrets.token_urlsafe(24)
    else:
        name, password = login
    role, connection = sql.Identifier(name), driver(db)
    # A dump restored on another server has the row and lacks the role.
    if not db.scalar(text("SELECT 1 FROM pg_roles WHERE rolname = :name"), {"name": name}):
        if not db.scalar(text("SELECT rolsuper OR rolcreaterole FROM pg_roles WHERE rolname=user")):
            return
        # Hashed here, so that the server's log never sees the password.
        verifier = connection.pgconn.encrypt_password(password.encode(), name.encode()).decode()
        connection.execute(sql.SQL("CREATE ROLE {} LOGIN PASSWORD {}").format(role, verifier))
        for setting in (
            "default_transaction_read_only = on",
            "idle_in_transaction_session_timeout = '60s'",
        ):
            connection.execute(sql.SQL("ALTER ROLE {} SET {}").format(role, sql.SQL(setting)))
    if login is None:
        db.execute(insert(logins).values(name=name, password=password))
    views = "SELECT viewname FROM pg_views WHERE schemaname = 'public' AND viewowner = user"
    names = sql.SQL(", ").join(sql.Identifier("public", view) for view in db.scalars(text(views)))
    connection.execute(sql.SQL("GRANT SELECT ON {} TO {}").format(names, role))
