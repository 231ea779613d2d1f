"""The docs are true: each page's `sh`, `sql` and `python` blocks run, in order, from nothing.
A `toml` block is saved as house.toml.

Blocks marked `bash` need what a test lacks (Docker, another machine, a user's own files), and the
results pages take many minutes, so their `potka` commands are only parsed. `make results` runs
the results pages.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from potka.services.config import Config

from . import reference
from .reference import commands

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, *languages):
    """The language and code of each of a page's fenced blocks in these languages."""
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return [(language, code) for language, code in found if language in languages]


def lines(code):
    """The words of each command in a shell block."""
    return filter(
        None, (shlex.split(s, comments=True) for s in code.replace("\\\n", "").split("\n"))
    )


def runnable():
    for page in PAGES:
        if blocks(page, "sh", "sql", "python"):
            slow = page.stem.startswith("results")
            marks = [pytest.mark.results, pytest.mark.timeout(0)] if slow else []
            yield pytest.param(page, id=page.name, marks=marks)


@pytest.mark.parametrize("page", list(runnable()))
def test_the_examples_run(page, potka, examples, request):
    shutil.copytree(examples, "examples")
    if page.stem.startswith("results"):
        Path("corpora").symlink_to(request.getfixturevalue("corpora"))
    names = {}
    for language, code in blocks(page, "sh", "sql", "python", "toml"):
        if language == "toml":
            Path("house.toml").write_text(code, encoding="utf-8")
        elif language == "python":
            exec(code, names)
        elif language == "sql":
            assert potka.sql(code), f"no rows: {code}"
        else:
            for program, *words in lines(code):
                assert program == "potka"
                target = words[-1] if words[-2:-1] == [">"] else None
                out = potka("", *words[:-2] if target else words).out
                if target:
                    Path(target).write_text(out, encoding="utf-8")
                print("potka", shlex.join(words), "" if target else f"\n{out}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_options_and_links_exist(page):
    text, known = page.read_text(), commands()
    inline = [shlex.split(span) for span in re.findall(r"`(potka [^`'\"]+)`", text)]
    written = [words for _, code in blocks(page, "sh", "bash") for words in lines(code)]
    for program, *words in inline + written:
        if program == "potka" and not words[0].startswith(("-", "COMMAND")):
            matching = [
                c for name, c in known.items() if name[: len(words)] == (*words[: len(name)],)
            ]
            assert matching, words
            options = {o for c in matching for p in c.params for o in p.opts + p.secondary_opts}
            asked = {word.partition("=")[0] for word in words if word.startswith("--")}
            assert asked <= options | {"--help"}, words
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / link).exists(), link


def test_the_reference_is_up_to_date():
    page = reference.PAGE.read_text(encoding="utf-8")
    assert page == reference.regenerated(page), "Run `make docs`."
    for name in Config.model_fields:
        assert f"`POTKA_{name.upper()}`" in page
