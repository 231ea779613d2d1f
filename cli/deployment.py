"""Connect to the servers: the private ones, which are started if needed, or those in the URLs."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

lazy from sqlalchemy import Connection

from .output import say, show
lazy from ..services import config
lazy from ..services.config import Config
lazy from ..services.local import servers
lazy from ..services.store import setup
lazy from ..services.store.listings import listing
lazy from ..workers.runtime import Runtime

FLAGS: dict[str, Any] = {}
"""The options given before the command."""


def configured(**flags: Any) -> Config:
    """The configuration, with the global options and these flags applied."""
    return config.load(**FLAGS, **flags)


def reached(config: Config) -> Runtime:
    """The deployment of a configuration. Private servers are started if they are down."""
    return Runtime(servers.ensure(config, say) if config.private else config)


@cache
def runtime() -> Runtime:
    """The deployment that commands use, after a check of its schema."""
    deployment = reached(configured())
    setup.check(deployment.database)
    return deployment


@contextmanager
def transaction() -> Iterator[Connection]:
    with runtime().database.begin() as db:
        yield db


def rows(subject: str, /, **parameters: Any) -> list[dict[str, Any]]:
    """The rows of a named listing, as dictionaries."""
    columns, values = listing(runtime().database, subject, **parameters)
    return [dict(zip(columns, row, strict=True)) for row in values]


def show_listing(subject: str, format: str, /, **parameters: Any) -> None:
    """Print the rows of a named listing."""
    show(listing(runtime().database, subject, **parameters), format)
