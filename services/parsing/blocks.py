"""Classify the blocks of a document by its layout, where no markup does.

A doubtful line counts as running text, since scoring a heading does less harm than losing a
sentence.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, pairwise

import regex

from .. import languages
from . import layout
from .correspondence import letter_kinds
from .layout import LIST_MARK, Line
from .line_kinds import LineClassifier, line_classifier
from .parse import RUNNING_TEXT, Block, BlockKind

HEADLINE_WORDS = 25
HEADING_WORDS = 12
MOST_HEADINGS = 3
"""The most headings in a row. A longer run of lines with no full stops is verse or a list."""
NAME_WORDS = 5
WIDEST_WRAP = 160
"""A text with longer lines than this is taken not to be wrapped."""

# What may follow a stop: quotation marks, brackets, emoji, or a footnote reference.
_FOOTNOTE_REFERENCE = r"\[[^\[\]]{1,24}\]|(?<=\p{Ll}\.)\d\d?|[\p{No}*†]"
_CLOSERS = rf"""(?:{_FOOTNOTE_REFERENCE}|[\p{{Pe}}\p{{Pf}}\p{{Pi}}\p{{So}}"' _]){{0,8}}"""
_CLOSED = regex.compile(rf"(?r)[\p{{STerm}}…:;,\p{{Pd}}]{_CLOSERS}")
_STOP = regex.compile(rf"[\p{{STerm}}…]{_CLOSERS}(?:$|(?<= )|(?<=[。！？]))")
_INNER_STOP = regex.compile(r"(?:\p{Ll}{4}| )\.\W* \w|[。！？].")
_SPEECH = regex.compile(r"""\p{Pd}|.*[\p{Pi}\p{Pf}"']$|[\p{Pi}\p{Pf}"'`„]""")
_WORD = regex.compile(r"\p{Han}|[^\s\p{Han}]+")
_RULE = regex.compile(r"(?:[-=*_~#] ?){3,}")
_TABLE_RULE = regex.compile(r"[|+: ]*+[-=]{3,}+(?:[|+: ]++[-=]{3,}+)++[|+: ]*+")
_NOTE = regex.compile(r"\[\d{1,3}\] \p{Lu}")
_URL = regex.compile(r"(?:https?://|www\.)\S+")


@dataclass(slots=True)
class LayoutBlock:
    """A block found by layout. It is provisional until the parser has found the sentences."""

    kind: BlockKind
    lines: list[Line]
    after_line_break: bool = False
    """Whether only a line break separates it from the last block, so that a sentence may run on."""

    @property
    def text(self) -> str:
        return layout.joined(self.lines)


def find_blocks(text: str, marked: Sequence[Block], language: str) -> list[LayoutBlock]:
    """The blocks of a text. Of the blocks `marked` by markup, only paragraphs are split."""
    classifier = line_classifier(language)
    marked_blocks = marked or [Block("paragraph", 0, len(text))]
    contents = [layout.paragraphs(text[start:end], start) for _, start, end in marked_blocks]
    width = layout.width(chain.from_iterable(chain.from_iterable(contents)))
    letter_blocks = letter_kinds(list(chain.from_iterable(contents)))
    blocks: list[LayoutBlock] = []
    for marked_block, paragraphs in zip(marked_blocks, contents, strict=True):
        if marked_block.kind != "paragraph" and paragraphs:
            blocks.append(LayoutBlock(marked_block.kind, list(chain.from_iterable(paragraphs))))
            continue
        for lines in paragraphs:
            if kind := letter_blocks.get(lines[0].start):
                blocks.append(LayoutBlock(kind, lines))
                continue
            if len(lines) > 2 and any(_TABLE_RULE.fullmatch(line.text) for line in lines):
                blocks.append(LayoutBlock("table", lines))
                continue
            for passage in layout.split_paragraph(lines):
                blocks += _passage_blocks(passage, width, classifier)
    if len(blocks) > 1:
        _mark_list_items(blocks)
        _mark_headings(blocks, languages.get(language).connectives)
        _mark_signature(*blocks[-2:])
    if not marked and not any(block.kind in RUNNING_TEXT for block in blocks):
        for block in blocks:
            block.kind = "paragraph"
    return blocks


def _passage_blocks(
    lines: list[Line], width: int, classifier: LineClassifier
) -> Iterator[LayoutBlock]:
    """Split a passage at its deliberate line breaks. `width` is the document's wrapping width."""
    if len(lines) == 1:
        yield LayoutBlock(_kind_by_content(lines[0].text, classifier) or "paragraph", lines)
        return
    is_wrapped = width <= WIDEST_WRAP and not all(
        layout.ends_sentence(line.text) for line in lines[:-1]
    )
    breaks = [
        layout.stops_short(line.text, following.text, width)
        if is_wrapped
        else not following.text[0].islower()
        for line, following in pairwise(lines)
    ]
    line_kinds = [
        _kind_by_content(line.text, classifier) if before and after else None
        for line, (before, after) in zip(lines, pairwise([True, *breaks, True]), strict=True)
    ]
    starts = [
        index
        for index, (line, following) in enumerate(pairwise(lines), 1)
        if breaks[index - 1]
        and (
            line_kinds[index - 1]
            or line_kinds[index]
            or _is_closed(line.text)
            or LIST_MARK.match(following.text)
        )
    ]
    for start, end in pairwise([0, *starts, len(lines)]):
        block_lines = lines[start:end]
        kind = (
            line_kinds[start]
            if len(block_lines) == 1
            else _kind_by_content(layout.joined(block_lines), classifier)
        )
        yield LayoutBlock(kind or "paragraph", block_lines, after_line_break=start > 0)


def _kind_by_content(text: str, classifier: LineClassifier) -> BlockKind | None:
    """The kind that a line's words show, if any. A horizontal rule counts as a heading."""
    if _RULE.fullmatch(text):
        return "heading"
    if _NOTE.match(text):
        return "footnote"
    return "navigation" if _URL.fullmatch(text) else classifier.kind(text)


def _mark_list_items(blocks: list[LayoutBlock]) -> None:
    """Mark runs of paragraphs that have list marks. A single mark may be a dash or an ordinal."""
    for has_mark, group in groupby(
        blocks, lambda block: bool(LIST_MARK.match(block.lines[0].text))
    ):
        run = [block for block in group if block.kind == "paragraph"]
        if has_mark and len(run) > 1:
            for block in run:
                block.kind = "list item"


def _mark_headings(blocks: list[LayoutBlock], connectives: frozenset[str]) -> None:
    """Mark short lines with no full stop, between complete paragraphs, as headings."""
    running = [block for block in blocks if block.kind in RUNNING_TEXT]
    if len(running) > 1 and running[0] is blocks[0] and _is_headline(*blocks[:2]):
        running.pop(0).kind = "heading"
    before: LayoutBlock | None = None
    run: list[LayoutBlock] = []
    for block in running:
        most = HEADING_WORDS if before else HEADLINE_WORDS
        if block.kind == "paragraph" and _could_be_heading(block.text, most, connectives):
            run.append(block)
            continue
        # A kicker, a headline and a standfirst may all stand above a byline.
        is_credited = before is None and any(
            above.kind in ("byline", "date") for above in blocks[: 2 * MOST_HEADINGS]
        )
        longest = 2 * MOST_HEADINGS if is_credited else MOST_HEADINGS
        if 0 < len(run) <= longest and _is_finished(before) and _is_prose(block):
            for heading in run:
                is_under_headline = before is None and heading is not blocks[0]
                is_name = is_under_headline and _is_name(heading.text)
                heading.kind = "byline" if is_name else "heading"
        before, run = block, []


def _mark_signature(before: LayoutBlock, last: LayoutBlock) -> None:
    """Mark a bare name below the last paragraph as a byline."""
    is_bare_name = _is_name(last.text) and not _is_closed(last.text) and "," not in last.text
    is_apart = (
        not last.after_line_break and layout.ends_sentence(before.text) and _is_finished(before)
    )
    if last.kind == "paragraph" and is_bare_name and is_apart:
        last.kind = "byline"


def _is_headline(first: LayoutBlock, second: LayoutBlock) -> bool:
    """Whether the first line is a headline despite its stop: a question, or above a byline."""
    text = first.text
    if first.kind != "paragraph" or not _is_short(text, HEADLINE_WORDS):
        return False
    if second.kind in ("byline", "date"):
        return not text.endswith(".") or second.kind == "byline"
    if _is_name(second.text) and not _is_closed(second.text):
        return text.endswith(("?", "!"))
    is_question = text.endswith("?") and _is_short(text, HEADING_WORDS) and not _SPEECH.match(text)
    is_apart = not second.after_line_break and not _is_short(second.text, HEADLINE_WORDS)
    return is_question and is_apart and not text[0].islower()


def _could_be_heading(text: str, most_words: int, connectives: frozenset[str]) -> bool:
    if text[0].islower() or _is_closed(text) or not _is_short(text, most_words):
        return False
    words = text.split()
    is_cut_off = len(words) > NAME_WORDS and words[-1] in connectives
    # Only the headline may be a quotation. Further down, a quoted line is dialogue.
    return not is_cut_off and (most_words == HEADLINE_WORDS or not _SPEECH.match(text))


def _is_short(text: str, most_words: int) -> bool:
    """Whether this is one sentence, of at most so many words."""
    return (
        text.count(" ") < most_words
        and len(_WORD.findall(text)) <= most_words
        and not _INNER_STOP.search(text)
    )


def _is_closed(text: str) -> bool:
    return bool(_CLOSED.match(text))


def _is_finished(block: LayoutBlock | None) -> bool:
    """Whether a block is complete, and does not lead on with a colon, comma or semicolon."""
    return block is None or not block.text.endswith((":", ",", ";"))


def _is_prose(block: LayoutBlock) -> bool:
    text = block.text
    has_stop = text.endswith(":") or _STOP.search(text)
    return block.kind == "list item" or bool(has_stop and not text[0].islower())


def _is_name(text: str) -> bool:
    words = text.partition(",")[0].split()
    return 1 < len(words) <= NAME_WORDS and all(word[0].isupper() for word in words)
