"""Time Potka beside what a user would run instead: `make benchmark [ROWS="parse queue"]`.

Each name in ROWS is a module here, whose `compare(data)` returns a list of `Row`. It raises an
error if results that should be the same differ. Times never fail a row.
"""

import os
import platform
import sys
import traceback
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

ROWS = ("score", "parse", "grid", "train", "cluster", "grammar", "generate", "queue", "workers")

THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def compare(name, data):
    return import_module(f"{__package__}.{name}").compare(data)


def compare_in_new_process(name, data):
    """A new process means that no row gains from another's caches or pays for its garbage."""
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        return pool.submit(compare, name, data).result()


def processor():
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def main():
    options = ArgumentParser(prog="make benchmark", description=__doc__)
    options.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}; default: all")
    names = options.parse_args().rows or list(ROWS)
    if unknown := set(names) - set(ROWS):
        options.error(f"there is no row {unknown.pop()!r}; choose from {', '.join(ROWS)}")
    if not (data := os.environ.get("POTKA_TEST_DATA")):
        options.error("POTKA_TEST_DATA must name the folder that holds corpora/ (docs/speed.md)")
    os.environ.update(dict.fromkeys(THREADS, "1"))

    headings = ("work", "beside", "Potka, s", "peer, s", "ratio", "agreement")
    table = Table(*headings, box=box.MARKDOWN)
    failed = False
    for name in names:
        print(f"{name} ...", file=sys.stderr)
        try:
            rows = compare_in_new_process(name, Path(data).resolve())
        except Exception:
            traceback.print_exc()
            table.add_row(name, *[""] * 4, "FAILED")
            failed = True
            continue
        for row in rows:
            figures = f"{row.seconds:.2f}", f"{row.peer_seconds:.2f}", f"{row.ratio:.2f}x"
            print(f"  {row.work}: {row.ratio:.2f}x", file=sys.stderr)
            table.add_row(row.work, row.peer, *figures, row.agreement)

    console = Console(markup=False, highlight=False, width=None if sys.stdout.isatty() else 300)
    console.print(f"{processor()}, {os.cpu_count()} processors, Python {platform.python_version()}")
    console.print("CPU time, unless a row says otherwise.", table)
    return failed


if __name__ == "__main__":
    sys.exit(main())
