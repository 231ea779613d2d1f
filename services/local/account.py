"""The system account that runs the servers. PostgreSQL refuses root, so root gets a
separate one.
"""

import os
import pwd
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..errors import SetupError

NAME = "potka-servers"


@dataclass(frozen=True)
class Account:
    """The user as whom PostgreSQL and Redis run."""

    user: pwd.struct_passwd | None
    """None means the calling user."""

    @classmethod
    def for_servers(cls) -> Self:
        """The calling user or, for root, the servers' own account, which is created if needed."""
        if os.geteuid() != 0:
            return cls(None)
        try:
            return cls(pwd.getpwnam(NAME))
        except KeyError:
            pass
        useradd = ["/usr/sbin/useradd", "--system", "--user-group", "--shell", "/bin/false", NAME]
        try:
            # Its status is not checked: another Potka may have just made the account.
            subprocess.run(useradd, capture_output=True)
            return cls(pwd.getpwnam(NAME))
        except OSError, KeyError:
            raise SetupError(
                f"PostgreSQL does not run as root, and the account {NAME} could not be made. "
                "Make it, or run Potka as an ordinary user."
            ) from None

    def give(self, path: Path) -> Path:
        """Make this account the owner of a path, and return the path."""
        if self.user:
            os.chown(path, self.user.pw_uid, self.user.pw_gid, follow_symlinks=False)
        return path

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        """Run a command as this account, and capture its output."""
        user = self.user
        return subprocess.run(
            command,
            user=user.pw_uid if user else None,
            group=user.pw_gid if user else None,
            extra_groups=[] if user else None,
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

    def can_reach(self, path: Path) -> bool:
        """Whether this account may enter a folder or execute a program."""
        return self.run("test", "-x", path).returncode == 0
