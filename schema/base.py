"""The metadata that all tables share, and factories for the columns that recur."""

from datetime import datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    CheckConstraint,
    Column,
    DateTime,
    ForeignKey,
    Identity,
    MetaData,
    Text,
    func,
)

# Tables live in `store`, which leaves `public` and the plain names to the documented views.
metadata = MetaData(
    schema="store",
    naming_convention={
        "pk": "%(table_name)s_pkey",
        "fk": "%(table_name)s_%(column_0_N_name)s_fkey",
        "uq": "%(table_name)s_%(column_0_N_name)s_key",
        "ix": "%(table_name)s_%(column_0_N_name)s_idx",
        "ck": "%(table_name)s_%(constraint_name)s_check",
    },
)


def required(name: str, *args: Any, **kwargs: Any) -> Column[Any]:
    """A column that may not be null."""
    return Column(name, *args, nullable=False, **kwargs)


def serial() -> Column[int]:
    """An auto-incrementing primary key named `id`."""
    return Column("id", BigInteger, Identity(), primary_key=True)


def timestamp(name: str = "created_at") -> Column[datetime]:
    """A time with a zone, which defaults to now."""
    return required(name, DateTime(timezone=True), server_default=func.now())


def owner(name: str, target: str, nullable: bool = False, **kwargs: Any) -> Column[Any]:
    """A foreign key to a parent row, with which this row is deleted."""
    return Column(name, ForeignKey(target, ondelete="CASCADE"), nullable=nullable, **kwargs)


def provenance() -> Column[int]:
    """The column with the id of the job that made a row."""
    # No foreign key: writing a result must never wait for a lock on its job.
    return Column("job_id", BigInteger, comment="The job that made this row. Never part of a key.")


def release(primary_key: bool = True) -> Column[str]:
    """The part of a result's key that keeps the results of two releases apart."""
    comment = "The release of Potka that computed it."
    return required("potka", Text, primary_key=primary_key, comment=comment)


def one_of(column: str, *values: str) -> CheckConstraint:
    """A constraint that a column has one of these values."""
    return CheckConstraint(f"{column} IN ({', '.join(map(repr, values))})", name=column)


def finite(column: str) -> CheckConstraint:
    """A constraint that a column is neither infinite nor NaN."""
    # PostgreSQL sorts NaN above infinity, so this refuses it too.
    return CheckConstraint(f"abs({column}) < 'Infinity'", name=f"finite_{column}")
