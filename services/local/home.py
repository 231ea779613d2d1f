"""The folder `POTKA_HOME`, which holds the private servers' data, logs and passwords."""

import json
import os
import secrets
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..errors import SetupError
from ..output.atomic import atomic_write
from .account import Account
from .binaries import major_version

# A Unix socket's path holds about 104 bytes, of which PostgreSQL's file name takes 14.
LONGEST_SOCKET_FOLDER = 85

# PostgreSQL writes its log in files of 16 MB, and stops when it cannot make the next.
LEAST_FREE_BYTES = 32 * 2**20


@dataclass(frozen=True)
class Home:
    """The paths and files of one home folder."""

    path: Path

    @property
    def data(self) -> Path:
        return self.path / "postgres"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def programs(self) -> Path:
        """Where servers from conda-forge are installed."""
        return self.path / "servers"

    def create(self) -> None:
        try:
            # Root's servers run under another account, which must be able to pass through.
            self.path.mkdir(mode=0o711 if os.geteuid() == 0 else 0o700, parents=True, exist_ok=True)
            self.logs.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise SetupError(
                f"Cannot use {self.path}: {error.strerror}. Set POTKA_HOME to a folder of your own."
            ) from None

    def disk_problem(self) -> str | None:
        """A sentence for the user if the disk is too full for PostgreSQL, or else None."""
        for folder in filter(Path.exists, (self.path, self.data)):
            disk = os.statvfs(folder)
            free = disk.f_bavail * disk.f_frsize
            has_no_inodes = disk.f_files > 0 and disk.f_favail == 0
            if free < LEAST_FREE_BYTES or has_no_inodes:
                left = "no inodes" if has_no_inodes else f"{free // 2**20:,} MB"
                return (
                    f"The disk that holds {folder} is full: it has {left} left. "
                    "Free some space outside that folder, and run: potka up"
                )
        return None

    def last_ran_elsewhere(self) -> bool:
        """Whether the database was copied or moved here since it last ran."""
        # PostgreSQL records its command line in this file at each start.
        options = self.data / "postmaster.opts"
        return options.exists() and b'"%b"' % bytes(self.data) not in options.read_bytes()

    def write(self, name: str, content: str) -> Path:
        """Replace a file in one step, with one that only its owner can read."""
        with atomic_write(self.path / name, private=True) as file:
            file.write(content)
        return self.path / name

    def read(self, name: str) -> dict[str, Any]:
        """The JSON object in a file, or an empty one if there is no such file."""
        file = self.path / name
        return json.loads(file.read_bytes()) if file.exists() else {}

    def passwords(self) -> dict[str, str]:
        """The servers' passwords, which are generated on first use."""
        if not self.read("passwords.json"):
            generated = {server: secrets.token_hex(24) for server in ("postgres", "redis")}
            self.write("passwords.json", json.dumps(generated))
        return self.read("passwords.json")

    def urls(self, sockets: Path) -> tuple[str, str]:
        """The URLs of the database and the broker."""
        passwords = self.passwords()
        return (
            f"postgresql://potka:{passwords['postgres']}@/potka?host={quote(str(sockets))}&port=5432",
            f"redis+socket://:{passwords['redis']}@{sockets}/redis.sock",
        )

    def new_socket_folder(self, account: Account) -> Path:
        """Create an empty private folder for the sockets, in /tmp if the home's path is
        unsuitable.
        """
        folder = self.path / "sockets"
        # Spaces and commas mean something else in a URL and in PostgreSQL's list of folders.
        if len(str(folder)) > LONGEST_SOCKET_FOLDER or quote(str(folder)) != str(folder):
            return account.give(Path(tempfile.mkdtemp(prefix="potka-", dir="/tmp")))
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        return account.give(folder)

    def postgres_version(self) -> int | None:
        file = self.data / "PG_VERSION"
        return int(file.read_text()) if file.exists() else None

    def init_postgres(self, programs: Path, account: Account) -> None:
        """Create the database cluster."""
        if major_version(programs / "postgres") >= 17:
            locale = ["--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        else:
            locale = ["--locale=" + ("en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8")]
        # The folder is renamed last, so that an interrupted start leaves no half-made database.
        partial = self.path / "partial-postgres"
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(mode=0o700)
        password = account.give(self.write("initdb-password", self.passwords()["postgres"]))
        done = account.run(
            programs / "initdb",
            *("--pgdata", account.give(partial), "--username=potka", "--pwfile", password),
            *("--auth=scram-sha-256", "--encoding=UTF8", *locale),
        )
        password.unlink()
        if done.returncode:
            raise SetupError(f"PostgreSQL's initdb failed:\n{done.stderr.strip()}")
        partial.rename(self.data)
