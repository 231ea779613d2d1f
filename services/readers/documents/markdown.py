"""The blocks of a Markdown text: its front matter, and those of the HTML that the rest means."""

import re

lazy from markdown_it import MarkdownIt
lazy from mdit_py_plugins.footnote import footnote_plugin

from ..strings import tidy
from .html import html_pieces
from .pieces import Piece

# YAML or TOML. Its first line is a key or a comment, unlike a text that opens with a rule.
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+) *\n(\s*(?:#.*\n)*[\w\"'.-]+ *[:=].*\n(?:.*\n)*?)(?:\1|\.\.\.) *(?:\n|\Z)"
)


def markdown_pieces(source: str) -> list[Piece]:
    """CommonMark, with tables, footnotes and struck-out text."""
    # The dots keep the spaces at the ends of a line, which have a meaning in Markdown.
    source = "\n".join(tidy(f".{line}.")[1:-1] for line in source.split("\n"))
    found = _FRONT_MATTER.match(source)
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(footnote_plugin)
    pieces = html_pieces(markdown.render(source[found.end() if found else 0 :]))
    return [Piece("front matter", found[2]), *pieces] if found else pieces
