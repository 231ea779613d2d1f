"""Generates the tables of docs/commands.md from the command line and the settings classes.

`make docs` runs this module. It rewrites what stands between the page's `<!-- begin NAME -->` and
`<!-- end NAME -->` comments, and leaves the prose around them alone.
"""

import json
import re
from pathlib import Path

from typer.main import get_command

from potka.cli.help import SECTIONS, name_values
from potka.cli.main import app
from potka.cli.model import describe_settings
from potka.services.models.kinds import GENERATOR, RANKER

PAGE = Path(__file__).parents[1] / "docs/commands.md"
COMMON_OPTIONS = ("--format", "--detach")
"""The page's prose explains these once, so a command only lists them."""


def root_command():
    """The `potka` command, with its parameters named as `--help` names them."""
    root = get_command(app)
    name_values(root, root.context_class(root))
    return root


def commands(command=None, words=()):
    """The commands that can be run, by their words: ("corpus", "add") and so on."""
    command = command or root_command()
    if not hasattr(command, "commands"):
        return {words: command}
    groups = [commands(sub, (*words, name)) for name, sub in command.commands.items()]
    return {words: command for group in groups for words, command in group.items()}


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines
    )


def is_argument(parameter):
    return parameter.param_type_name == "argument"


def label(parameter):
    """A parameter as it is typed: `PATHS...` or `--output FILE`."""
    if is_argument(parameter):
        return parameter.metavar + ("" if parameter.nargs == 1 else "...")
    return f"{', '.join(parameter.opts + parameter.secondary_opts)} {parameter.metavar}".strip()


def parameter_table(parameters):
    rows = []
    for parameter in parameters:
        meaning = parameter.help
        if parameter.default is not None and parameter.default is not False:
            meaning += f" The default is {parameter.default}."
        rows.append([f"`{label(parameter)}`", meaning])
    return table(["parameter", "meaning"], rows)


def command_section(words, command):
    usage = ["potka", *words]
    for parameter in command.params:
        if parameter.required:
            usage.append(label(parameter))
        elif is_argument(parameter) or parameter.opts[0] in COMMON_OPTIONS:
            usage.append(f"[{label(parameter)}]")
    parts = [f"#### potka {' '.join(words)}", f"`{' '.join(usage)}`", command.help]
    if specific := [p for p in command.params if p.opts[0] not in COMMON_OPTIONS]:
        parts.append(parameter_table(specific))
    return "\n\n".join(parts)


def command_reference():
    known, index, sections = commands(), [], []
    for heading, names in SECTIONS.items():
        listed = [words for words in known if words[0] in names]
        links = {}
        for words in listed:
            links.setdefault(words[0], f"[{words[0]}](#potka-{'-'.join(words)})")
        index.append([heading, ", ".join(links.values())])
        sections += [f"### {heading}", *(command_section(words, known[words]) for words in listed)]
    return "\n\n".join([table(["purpose", "commands"], index), *sections])


def settings_reference():
    sections = []
    for kind in (RANKER, GENERATOR):
        rows = []
        for name, *values, meaning in describe_settings(list(kind.presets.values())):
            shown = [f"`{json.dumps(json.loads(value))}`" for value in values]
            rows.append([f"`{name}`", *shown, meaning])
        header = ["setting", *kind.presets, "meaning"]
        sections += [f"### A {kind.name}'s settings", table(header, rows)]
    return "\n\n".join(sections)


def regenerated(page):
    """The page's text, with each generated part brought up to date."""
    parts = {
        "global options": parameter_table(root_command().params),
        "commands": command_reference(),
        "settings": settings_reference(),
    }
    for name, content in parts.items():
        before, _, after = re.split(f"<!-- (?:begin|end) {name} -->", page)
        page = f"{before}<!-- begin {name} -->\n\n{content}\n\n<!-- end {name} -->{after}"
    return page


if __name__ == "__main__":
    PAGE.write_text(regenerated(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
