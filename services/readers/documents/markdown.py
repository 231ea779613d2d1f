"""The blocks of a Markdown text, which is rendered to HTML and read as that."""

import re

lazy from markdown_it import MarkdownIt
lazy from markdown_it.rules_core import StateCore
lazy from mdit_py_plugins.footnote import footnote_plugin

from ..strings import normalise_text
from .html import html_blocks
from .text_blocks import TextBlock

# YAML or TOML. Its first line is a key or a comment, unlike a text that opens with a rule.
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+) *\n(\s*(?:#.*\n)*[\w\"'.-]+ *[:=].*\n(?:.*\n)*?)(?:\1|\.\.\.) *(?:\n|\Z)"
)
# What site generators replace: {{< figure >}}, {% include a.html %} and {: .lead}.
_TEMPLATE_LINE = re.compile(r"^ *(?:\{\{[<%].*[>%]\}\}|\{%.*%\}|\{:.*\}) *$\n?", re.MULTILINE)
_BARE_TAG = re.compile(r"<(/?)([\w-]+)>")
_NEVER_CLOSED = frozenset({"br", "hr", "li", "p", "wbr"})


def markdown_blocks(source: str) -> list[TextBlock]:
    """The blocks of a CommonMark text, with front matter, tables, footnotes and strikethrough."""
    # The dots keep the spaces at the ends of a line, which have a meaning in Markdown.
    source = "\n".join(normalise_text(f".{line}.")[1:-1] for line in source.split("\n"))
    found = _FRONT_MATTER.match(source)
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(footnote_plugin)
    markdown.core.ruler.before("inline", "templates", _drop_template_lines)
    markdown.core.ruler.after("inline", "placeholders", _keep_placeholders)
    blocks = html_blocks(markdown.render(source[found.end() if found else 0 :]))
    return [TextBlock("front matter", found[2]), *blocks] if found else blocks


def _drop_template_lines(state: StateCore) -> None:
    for token in state.tokens:
        if token.type == "inline":
            token.content = _TEMPLATE_LINE.sub("", token.content)


def _keep_placeholders(state: StateCore) -> None:
    """Read a tag that its paragraph does not close as text: "<title>" would swallow the rest."""
    for token in state.tokens:
        tags = [
            (child, tag[1], tag[2].lower())
            for child in token.children or ()
            if child.type == "html_inline" and (tag := _BARE_TAG.fullmatch(child.content))
        ]
        markup = _NEVER_CLOSED | {name for _, slash, name in tags if slash}
        for child, _, name in tags:
            if name not in markup:
                child.type = "text"
