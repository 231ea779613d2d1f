"""Reach the servers: the private ones, started if need be, or those that the URLs name."""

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
    return config.load(**FLAGS, **flags)


def reached(config: Config) -> Runtime:
    return Runtime(servers.ensure(config, say) if config.private else config)


@cache
def runtime() -> Runtime:
    found = reached(configured())
    setup.check(found.database)
    return found


@contextmanager
def transaction() -> Iterator[Connection]:
    with runtime().database.begin() as db:
        yield db


def rows(subject: str, /, **parameters: Any) -> list[dict[str, Any]]:
    columns, found = listing(runtime().database, subject, **parameters)
    return [dict(zip(columns, row, strict=True)) for row in found]


def show_listing(subject: str, format: str, /, **parameters: Any) -> None:
    show(listing(runtime().database, subject, **parameters), format)
