"""Tables, views and migrations."""

REVISION = "0005"
"""The newest migration. Commands compare a database with it without importing Alembic."""
