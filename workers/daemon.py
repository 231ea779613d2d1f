"""Logging and error handling for the long-running processes: the worker and the scheduler."""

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
    """A log formatter that masks passwords and escapes control characters."""

    def __init__(self, passwords: set[str]) -> None:
        super().__init__("%(asctime)s %(levelname)s [%(process)d] %(message)s")
        self.passwords = passwords

    def format(self, record: logging.LogRecord) -> str:
        line = super().format(record)
        for password in self.passwords:
            line = line.replace(password, "***")
        return inert(line, keep="\n")


def start_logging(config: Config) -> None:
    """Log to stderr, which the supervisor, Docker or systemd collects and rotates."""
    urls = config.database_url, config.broker_url
    passwords = {password for url in urls if (password := urlsplit(str(url)).password)}
    handler = logging.StreamHandler()
    handler.setFormatter(_SafeFormatter(passwords | set(map(unquote, passwords))))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("potka").setLevel(logging.INFO)


@contextmanager
def logging_errors(what: str) -> Iterator[None]:
    """Log and suppress an error. The scheduler later finds any work that was left undone."""
    try:
        yield
    except Exception as error:
        log_error(what, error)


def log_error(what: str, error: Exception) -> None:
    """Log an error, with a traceback only if it is of an unexpected kind."""
    if is_outage(error):
        log.warning("%s: %s", what, outage_message(error))
    else:
        expected = isinstance(error, (PotkaError, *BROKER_ERRORS))
        log.warning("%s: %s", what, describe(error), exc_info=not expected)


def wait_for_schema(runtime: Runtime) -> None:
    """Block until the database answers and has been migrated."""
    tries = 0
    while True:
        try:
            return setup.check(runtime.database)
        except Exception as error:
            if not (is_outage(error) or isinstance(error, SetupError)):
                raise
            tries += 1
            if tries % 100 == 30:
                log_error("waiting for the database", error)
            time.sleep(0.1)
