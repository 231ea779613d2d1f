"""What `--help` prints."""

import re

import pytest
from typer.testing import CliRunner

from potka.cli.help import SECTIONS
from potka.cli.main import app

from ..reference import commands, root_command

COMMANDS = commands()


def help_of(*words):
    return CliRunner().invoke(app, [*words, "--help"], env={"COLUMNS": "100"}).output


def test_every_command_is_under_a_heading_and_the_demo_comes_first():
    assert list(root_command().commands) == [name for names in SECTIONS.values() for name in names]
    assert re.findall(r"╭─ ([\w ]+) ─", help_of())[:2] == ["Options", "Start here"]


@pytest.mark.parametrize("words", [(), ("parse",), ("corpus", "select")], ids=" ".join)
def test_options_show_no_python_types(words):
    options = help_of(*words).partition("─ Options ─")[2]
    assert "--help" in options and not re.search(r"<(bool|str|int|float|list)", options)


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_a_command_has_an_example_and_help_that_names_every_choice(words):
    command = COMMANDS[words]
    assert f"potka {' '.join(words)}" in command.epilog
    for text in (command.help, *(parameter.help for parameter in command.params)):
        assert text[0].isupper() and text.endswith(".")
    for parameter in command.params:
        for choice in parameter.type_descriptor.choices or ():
            assert re.search(rf"\b{choice}\b", parameter.help)
