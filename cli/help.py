"""The layout of `--help`: the order of the commands, and the names of the options' values."""

from typing import Any

from typer.core import TyperArgument, TyperGroup, TyperOption

SECTIONS = {
    "Start here": ("demo",),
    "Rank texts": ("corpus", "train", "rank", "explain", "parse", "grid"),
    "Write text from data": ("dataset", "induce", "generate", "cluster"),
    "Check and measure": ("check", "page", "evaluate", "experiment"),
    "Look at results": ("sql", "report"),
    "Manage": ("model", "schedule", "job", "settings"),
    "Run Potka": (
        *("up", "down", "status", "backup", "restore", "prune", "download"),
        *("worker", "scheduler", "migrate"),
    ),
}
"""The top-level commands under their headings, in the order in which a user meets them."""


class RootCommand(TyperGroup):
    """The `potka` command itself, which lays out its own help and that of its subcommands."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        listed: dict[str, Any] = {}
        for heading, names in SECTIONS.items():
            for name in names:
                listed[name] = self.commands[name]
                listed[name].rich_help_panel = heading
        self.commands = listed | dict(self.commands)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # The --help options exist only once there is a context.
        name_values(self, ctx)
        return super().parse_args(ctx, args)


def name_values(command: Any, context: Any) -> None:
    """Give the parameters of a command and its subcommands metavars, as argparse would.

    Without one, Typer prints the Python type: `<list[str]>`, and `<bool>` after a flag.
    """
    for parameter in command.get_params(context):
        if parameter.metavar is not None:
            continue
        if isinstance(parameter, TyperArgument):
            parameter.metavar = parameter.name.upper()
        elif isinstance(parameter, TyperOption):
            name = parameter.opts[0].lstrip("-").upper()
            parameter.metavar = "" if parameter.is_flag else name
    for subcommand in getattr(command, "commands", {}).values():
        name_values(subcommand, context)
