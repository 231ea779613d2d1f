"""The supervisor that keeps PostgreSQL, Redis, the worker and the scheduler alive."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path

import psutil

from ..config import Config
from ..errors import SetupError
from . import binaries
from .account import Account
from .home import Home

STOP_SECONDS = 120

_POSTGRES = {
    "listen_addresses": "",
    "port": "5432",
    "shared_buffers": "256MB",
    "work_mem": "32MB",
    "max_wal_size": "2GB",
    "random_page_cost": "1.1",
    # Compiling the views' large plans takes longer than running them.
    "jit": "off",
    "timezone": "UTC",
}


def start(
    home: Home, sockets: Path, account: Account, config: Config, say: binaries.Say, workers: bool
) -> int:
    """Start the supervisor and return its pid. Without `workers` it runs only the two servers."""
    postgres = binaries.postgres(home.programs, home.postgres_version(), account.can_reach, say)
    redis = binaries.redis(home.programs, account.can_reach, say)
    if home.postgres_version() is None:
        home.init_postgres(postgres, account)
    # A stale pid file would stop PostgreSQL if another process has that pid after a reboot.
    if not any(_folder(process) == home.data.resolve() for process in psutil.process_iter()):
        (home.data / "postmaster.pid").unlink(missing_ok=True)

    options = _POSTGRES | {"unix_socket_directories": str(sockets)}
    if binaries.has_lz4(postgres):
        options["default_toast_compression"] = "lz4"
    redis_conf = (
        f"port 0\nunixsocket {sockets}/redis.sock\nunixsocketperm 700\n"
        f'requirepass {home.passwords()["redis"]}\nsave ""\n'
    )
    potka = [sys.executable, "-P", "-m", "potka"]
    user = f"user={account.user.pw_name}\n" if account.user else ""
    autostart = f"autostart={workers}"
    conf = (
        "[supervisord]\nnodaemon=true\nsilent=true\nlogfile=logs/supervisor.log\n"
        "logfile_maxbytes=10MB\nlogfile_backups=2\npidfile=supervisor.pid\n"
        + ("user=root\n" if account.user else "")
        # The programs of a group stop together, and the last group first.
        + "[group:servers]\nprograms=postgres,redis\npriority=1\n"
        + "[group:potka]\nprograms=worker,scheduler\npriority=2\n"
        + _program(
            "postgres",
            [postgres / "postgres", "-D", home.data, *(f"--{k}={v}" for k, v in options.items())],
            f"{user}stopsignal=INT\nstopwaitsecs={STOP_SECONDS - 20}",
        )
        + _program(
            "redis",
            [redis, account.give(home.write("redis.conf", redis_conf))],
            user,
        )
        # An interrupted task is simply done again, so the worker gets little time to stop.
        + _program("worker", [*potka, "worker"], f"stopwaitsecs=3\nkillasgroup=true\n{autostart}")
        + _program("scheduler", [*potka, "scheduler"], autostart)
    )
    home.write("supervisor.conf", conf)
    with (home.logs / "start.log").open("w") as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "supervisor.supervisord", "-c", "supervisor.conf"],
            cwd=home.path,
            env=_environment(config, *home.urls(sockets)),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        ).pid


def processes(home: Home, supervisor: int) -> list[psutil.Process]:
    """The supervisor and its descendants, which keep running if it is killed."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(OSError):
            if os.getsid(process.pid) == supervisor and is_ours(home, process.pid):
                found.append(process)
    return found


def is_ours(home: Home, pid: int) -> bool:
    """Whether a recorded pid is still a process of this home, since pids are reused."""
    with contextlib.suppress(psutil.Error):
        return _folder(psutil.Process(pid)) in (home.path, home.data)
    return False


def stop(home: Home, supervisor: int) -> None:
    """Stop the supervisor, and then any of its processes that are left."""
    if is_ours(home, supervisor):
        _signal([psutil.Process(supervisor)], signal.SIGTERM)
        _wait(home, [supervisor])
    orphans = processes(home, supervisor)
    database = [process for process in orphans if _folder(process) == home.data]
    _signal(set(orphans) - set(database), signal.SIGKILL)
    _signal(database, signal.SIGINT)
    _wait(home, [process.pid for process in orphans])


def _program(name: str, command: list[str | Path], options: str = "") -> str:
    line = shlex.join(map(str, command)).replace("%", "%%")
    return (
        f"[program:{name}]\ncommand={line}\n{options}\n"
        "autorestart=true\nstartretries=1000000\nredirect_stderr=true\n"
        f"stdout_logfile=logs/{name}.log\nstdout_logfile_maxbytes=10MB\nstdout_logfile_backups=4\n"
    )


def _environment(config: Config, database_url: str, broker_url: str) -> dict[str, str]:
    # Workers outlive this command, so they must not inherit variables that affect results.
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("POTKA_", "STANZA_", "CELERY_", "PG"))
    }
    settings = config.model_dump(mode="json", exclude={"home"}) | {
        "database_url": database_url,
        "broker_url": broker_url,
    }
    return kept | {
        f"POTKA_{name.upper()}": value if isinstance(value, str) else json.dumps(value)
        for name, value in settings.items()
        if value is not None
    }


def _folder(process: psutil.Process) -> Path | None:
    with contextlib.suppress(psutil.Error):
        return Path(process.cwd())
    return None


def _signal(targets: Iterable[psutil.Process], number: int) -> None:
    for process in targets:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def _wait(home: Home, pids: list[int]) -> None:
    deadline = time.monotonic() + STOP_SECONDS
    while alive := [pid for pid in pids if is_ours(home, pid)]:
        if time.monotonic() > deadline:
            raise SetupError(f"Processes {alive} do not stop. Their logs are in {home.logs}.")
        time.sleep(0.05)
