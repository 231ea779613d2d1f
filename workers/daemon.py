"""What the worker and the scheduler share: their log, and outliving any server."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote, urlsplit

from ..services.config import Config
from ..services.errors import PotkaError, SetupError, describe
from ..services.output.formats import inert
from ..services.store import setup
from ..services.store.database import is_outage, outage_message
from .broker import BROKER_ERRORS
from .runtime import Runtime

log = logging.getLogger(__name__)


class _SafeFormatter(logging.Formatter):
    def __init__(self, passwords: set[str]) -> None:
        super().__init__("%(asctime)s %(levelname)s [%(process)d] %(message)s")
        self.passwords = passwords

    def format(self, record: logging.LogRecord) -> str:
        line = super().format(record)
        for password in self.passwords:
            line = line.replace(password, "***")
        return inert(line, keep="\n")


def start_logging(config: Config) -> None:
    """To stderr, where the supervisor, Docker or systemd collects and rotates it."""
    given = [urlsplit(str(url)).password for url in (config.database_url, config.broker_url)]
    handler = logging.StreamHandler()
    handler.setFormatter(_SafeFormatter({form for p in given if p for form in (p, unquote(p))}))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("potka").setLevel(logging.INFO)


@contextmanager
def surviving(what: str) -> Iterator[None]:
    """Log an error and go on. Whatever was left undone is found and done again."""
    try:
        yield
    except Exception as error:
        complain(what, error)


def complain(what: str, error: Exception) -> None:
    """With a traceback only for what nobody expected."""
    if is_outage(error):
        log.warning("%s: %s", what, outage_message(error))
    else:
        expected = isinstance(error, (PotkaError, *BROKER_ERRORS))
        log.warning("%s: %s", what, describe(error), exc_info=not expected)


def wait_for_schema(runtime: Runtime) -> None:
    """The database may still be starting, or waiting for its migration."""
    tries = 0
    while True:
        try:
            return setup.check(runtime.database)
        except Exception as error:
            if not (is_outage(error) or isinstance(error, SetupError)):
                raise
            tries += 1
            if tries % 100 == 30:
                complain("waiting for the database", error)
            time.sleep(0.1)
