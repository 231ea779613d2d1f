"""Find PostgreSQL and Redis on this machine, or install conda-forge's builds."""

import asyncio
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

lazy import rattler

from ..errors import SetupError
from ..store.setup import OLDEST_POSTGRESQL

PINNED_POSTGRESQL = 17

Usable = Callable[[Path], bool]
Say = Callable[[str], None]


def postgres(prefixes: Path, major: int | None, usable: Usable, say: Say) -> Path:
    """The folder of PostgreSQL's programs, which are installed if need be.

    Existing data needs the `major` version that created it. With None, any supported one will do.
    """
    for program in _installed("postgres", prefixes):
        if usable(program) and program.with_name("initdb").exists():
            found = major_version(program)
            if found == major or (major is None and found >= OLDEST_POSTGRESQL):
                return program.parent
    return install_postgres(prefixes, major or PINNED_POSTGRESQL, say)


def client(name: str, prefixes: Path, major: int) -> Path | None:
    """The path of a program such as pg_dump, of this major version or else the next newer one."""
    versions = {program: major_version(program) for program in _installed(name, prefixes)}
    recent_enough = [program for program, version in versions.items() if version >= major]
    return min(recent_enough, key=versions.__getitem__, default=None)


def install_postgres(prefixes: Path, major: int, say: Say) -> Path:
    return _install(f"postgresql {major}.*", prefixes / f"postgresql-{major}", say)


def redis(prefixes: Path, usable: Usable, say: Say) -> Path:
    """The path of redis-server, which is installed if need be."""
    prefix = prefixes / "redis"
    found = shutil.which("redis-server", path=prefix / "bin") or shutil.which("redis-server")
    if found and usable(Path(found)):
        return Path(found)
    return _install("redis-server", prefix, say) / "redis-server"


def major_version(program: Path) -> int:
    """The major version that a program reports, or 0 if it reports none."""
    output = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    match = re.search(r"\d+", output)
    return int(match[0]) if match else 0


def has_lz4(programs: Path) -> bool:
    """Whether this build can compress with LZ4, which stores a parse several times faster."""
    if not (programs / "pg_config").exists():
        return False
    built = subprocess.run([programs / "pg_config", "--configure"], capture_output=True, text=True)
    return "--with-lz4" in built.stdout


def _installed(name: str, prefixes: Path) -> list[Path]:
    """Every copy of one of PostgreSQL's programs."""
    on_path = [Path(found).resolve()] if (found := shutil.which(name)) else []
    return [
        *prefixes.glob(f"postgresql-*/bin/{name}"),
        # On Debian, the PATH has only a wrapper that picks a version by the local cluster.
        *(program for program in on_path if program.name != "pg_wrapper"),
        *sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), reverse=True),
    ]


def _install(package: str, prefix: Path, say: Say) -> Path:
    async def install(folder: Path) -> None:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], [package], virtual_packages=machine)
        await rattler.install(
            records, folder, alternative_target_prefix=prefix, show_progress=False
        )

    name = package.split()[0]
    say(f"Installing {name} from conda-forge into {prefix}.")
    # The folder is renamed last, so that an interrupted install never looks finished.
    partial = prefix.with_name(f"partial-{prefix.name}")
    for folder in (partial, prefix):
        shutil.rmtree(folder, ignore_errors=True)
    try:
        asyncio.run(install(partial))
    except Exception as error:  # rattler's errors share no base class
        raise SetupError(
            f"Could not install {name} from conda-forge: {error}\n"
            f"Install {package} with your package manager, "
            "or set POTKA_DATABASE_URL and POTKA_BROKER_URL to servers of your own."
        ) from error
    return partial.rename(prefix) / "bin"
