"""Start and stop the private servers of one machine."""

import json
import os
import shutil
import sys
import sysconfig
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock
from sqlalchemy import text
from sqlalchemy.exc import OperationalError

from ..config import Config
from ..errors import SetupError
from ..jobs import copies
from ..store import setup
from ..store.database import autocommit, digest, engine, parse_url
from . import binaries, supervisor
from .account import NAME, Account
from .binaries import Say
from .home import Home

START_SECONDS = 120


@dataclass(frozen=True)
class ServerState:
    """The servers that were started last, as servers.json records them. They may have died."""

    supervisor: int
    sockets: str
    code: str
    ready: bool = False


def running(config: Config) -> Config | None:
    """The configuration with the private servers' URLs, if their supervisor is alive."""
    home = _home(config)
    state = _load_state(home)
    if state and state.ready and supervisor.is_ours(home, state.supervisor):
        return _with_urls(config, home, state)
    return None


def ensure(config: Config, say: Say) -> Config:
    """Start the servers, or restart them if the code has changed. Returns their configuration."""
    home = _home(config)
    home.create()
    with FileLock(home.path / "lock"):
        state, current, code = _load_state(home), running(config), _code_fingerprint()
        if state and current and state.code == code and Path(state.sockets).exists():
            _wait_for_postgres(home, current)
            return current
        _stop(home)
        _pause_if_copied(config, home, say)
        config = _start(config, home, code, say)
    verb = "Potka has changed, so restarted" if current else "Started"
    say(f"{verb} PostgreSQL, Redis and the workers in {home.path}; `potka down` stops them.")
    return config


def stop(config: Config) -> bool:
    """Stop the servers. Returns whether any was running."""
    home = _home(config)
    if _load_state(home) is None:
        return False
    with FileLock(home.path / "lock"):
        return _stop(home)


def disk_problem(config: Config) -> str | None:
    return _home(config).disk_problem()


def client(config: Config, name: str, major: int, say: Say) -> Path:
    """One of PostgreSQL's client programs, of this major version or a later one."""
    home = _home(config)
    if found := binaries.client(name, home.programs, major):
        return found
    home.create()
    with FileLock(home.path / "lock"):
        found = binaries.client(name, home.programs, major)
        return found or binaries.install_postgres(home.programs, major, say) / name


def _pause_if_copied(config: Config, home: Home, say: Say) -> None:
    """Pause the schedules of a copied home before any worker can act on them."""
    # The first start erases the sign of a copy, so a marker file keeps it in case of a crash.
    mark = home.path / "copied"
    if home.last_ran_elsewhere():
        mark.touch()
    if not mark.exists():
        return
    started = _start(config, home, "servers only", say, workers=False)
    try:
        with engine(str(started.database_url)).begin() as db:
            notes = copies.pause_schedules(db)
    finally:
        _stop(home)
    mark.unlink()
    if notes:
        say(" ".join([f"{home.path} was copied or moved here.", *notes]))


def _start(config: Config, home: Home, code: str, say: Say, workers: bool = True) -> Config:
    if full := home.disk_problem():
        raise SetupError(full)
    account = Account.for_servers()
    if not account.can_reach(home.path):
        raise SetupError(
            f"As root, Potka runs PostgreSQL as {NAME}, which cannot enter {home.path}. "
            "Set POTKA_HOME to a folder whose parents anyone may enter, such as /var/lib/potka."
        )
    sockets = home.new_socket_folder(account)
    pid = supervisor.start(home, sockets, account, config, say, workers)
    state = ServerState(pid, str(sockets), code)
    home.write("servers.json", json.dumps(asdict(state)))
    config = _with_urls(config, home, state)
    try:
        _wait_for_postgres(home, config, create=True)
        setup.migrate(engine(str(config.database_url)))
    except Exception:
        _stop(home)
        raise
    home.write("servers.json", json.dumps(asdict(state) | {"ready": True}))
    return config


def _stop(home: Home) -> bool:
    state = _load_state(home)
    if state is None:
        return False
    was_running = bool(supervisor.processes(home, state.supervisor))
    supervisor.stop(home, state.supervisor)
    # A copied home's record names the original's sockets.
    if was_running or Path(state.sockets).parent == home.path:
        shutil.rmtree(state.sockets, ignore_errors=True)
    (home.path / "servers.json").unlink()
    return was_running


def _wait_for_postgres(home: Home, config: Config, create: bool = False) -> None:
    url = str(config.database_url)
    if create:
        url = parse_url(url).set(database="postgres").render_as_string(hide_password=False)
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            with autocommit(engine(url)) as db:
                if create and not db.scalar(text("SELECT 1 FROM pg_database WHERE datname = user")):
                    db.execute(text("CREATE DATABASE potka"))
                return
        except OperationalError as error:
            if full := home.disk_problem():
                raise SetupError(full) from None
            state = _load_state(home)
            alive = state and supervisor.is_ours(home, state.supervisor)
            if not alive or time.monotonic() > deadline:
                raise SetupError(
                    f"PostgreSQL does not answer: {error.orig}\nThe logs are in {home.logs}."
                ) from None
            time.sleep(0.05)


def _code_fingerprint() -> str:
    """A hash that changes when Potka, its Python or an installed library is replaced."""
    root = Path(__file__).parents[2]
    files = [
        root / "__init__.py",
        Path(sysconfig.get_path("purelib")),
        *(
            file
            for package in ("cli", "schema", "services", "workers")
            for pattern in ("*.py", "*.sql")
            for file in (root / package).rglob(pattern)
        ),
    ]
    stamps = sorted((str(file), file.stat().st_mtime_ns) for file in files)
    return str(digest(os.path.realpath(sys.executable), stamps))


def _home(config: Config) -> Home:
    return Home(config.home.expanduser().resolve())


def _load_state(home: Home) -> ServerState | None:
    saved = home.read("servers.json")
    return ServerState(**saved) if saved else None


def _with_urls(config: Config, home: Home, state: ServerState) -> Config:
    database_url, broker_url = home.urls(Path(state.sockets))
    return config.model_copy(update={"database_url": database_url, "broker_url": broker_url})
