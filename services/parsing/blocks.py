"""Find a document's blocks where no markup names them, from its layout.

A line is running text unless there is a sign that it is not: to score a heading costs less than to
lose a sentence.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, pairwise

import regex

from .. import languages
from . import layout
from .correspondence import letter_kinds
from .layout import Line
from .line_kinds import LineClassifier, line_classifier
from .parse import RUNNING_TEXT, Block, BlockKind

HEADLINE_WORDS = 25
HEADING_WORDS = 12
MOST_HEADINGS = 3
"""A longer run of lines with no stops is verse or a list."""
NAME_WORDS = 5
WIDEST_WRAP = 160
"""Nobody wraps text at more characters than this."""

LIST_MARK = regex.compile(r"(?:[-*•·▪◦‣]|\d{1,2}[.)]) ")

# What may follow a stop: quotation marks, brackets, emoji, or the call of a footnote.
_CALL = r"\[[^\[\]]{1,24}\]|(?<=\p{Ll}\.)\d\d?|[\p{No}*†]"
_CLOSERS = rf"""(?:{_CALL}|[\p{{Pe}}\p{{Pf}}\p{{Pi}}\p{{So}}"' _]){{0,8}}"""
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
    """A block as layout shows it, before the parser has said where sentences end."""

    kind: BlockKind
    lines: list[Line]
    follows_on: bool = False
    """Whether only a line break parts it from the one before, which a sentence may cross."""

    @property
    def text(self) -> str:
        return layout.joined(self.lines)


def find_blocks(text: str, marked: Sequence[Block], language: str) -> list[LayoutBlock]:
    """The blocks of a text. Of those that markup gives, only plain paragraphs are looked into."""
    found = line_classifier(language)
    blocks = marked or [Block("paragraph", 0, len(text))]
    contents = [layout.paragraphs(text[start:end], start) for _, start, end in blocks]
    width = layout.width(chain.from_iterable(chain.from_iterable(contents)))
    of_letter = letter_kinds(list(chain.from_iterable(contents)))
    parts: list[LayoutBlock] = []
    for block, paragraphs in zip(blocks, contents, strict=True):
        if block.kind != "paragraph" and paragraphs:
            parts.append(LayoutBlock(block.kind, list(chain.from_iterable(paragraphs))))
            continue
        for lines in paragraphs:
            if kind := of_letter.get(lines[0].start):
                parts.append(LayoutBlock(kind, lines))
                continue
            if len(lines) > 2 and any(_TABLE_RULE.fullmatch(line.text) for line in lines):
                parts.append(LayoutBlock("table", lines))
                continue
            for passage in layout.cut(lines):
                parts += _passage_parts(passage, width, found)
    if len(parts) > 1:
        _mark_list_items(parts)
        _mark_headings(parts, languages.get(language).connectives)
        _mark_signature(*parts[-2:])
    if not marked and not any(part.kind in RUNNING_TEXT for part in parts):
        for part in parts:
            part.kind = "paragraph"
    return parts


def _passage_parts(lines: list[Line], width: int, found: LineClassifier) -> Iterator[LayoutBlock]:
    """A passage, cut at the line breaks that the writer made. `width` is the document's."""
    if len(lines) == 1:
        yield LayoutBlock(_own_kind(lines[0].text, found) or "paragraph", lines)
        return
    is_wrapped = width <= WIDEST_WRAP and not all(layout.ends_sentence(x.text) for x in lines[:-1])
    breaks = [
        layout.stops_short(line.text, following.text, width)
        if is_wrapped
        else not following.text[0].islower()
        for line, following in pairwise(lines)
    ]
    alone = [
        _own_kind(line.text, found) if before and after else None
        for line, (before, after) in zip(lines, pairwise([True, *breaks, True]), strict=True)
    ]
    starts = [
        at
        for at, (line, following) in enumerate(pairwise(lines), 1)
        if breaks[at - 1]
        and (alone[at - 1] or alone[at] or _is_closed(line.text) or LIST_MARK.match(following.text))
    ]
    for start, end in pairwise([0, *starts, len(lines)]):
        own = lines[start:end]
        kind = alone[start] if len(own) == 1 else _own_kind(layout.joined(own), found)
        yield LayoutBlock(kind or "paragraph", own, follows_on=start > 0)


def _own_kind(text: str, found: LineClassifier) -> BlockKind | None:
    """The kind that a line has by its words alone. A rule across the page opens a section."""
    if _RULE.fullmatch(text):
        return "heading"
    if _NOTE.match(text):
        return "footnote"
    return "navigation" if _URL.fullmatch(text) else found.kind(text)


def _mark_list_items(parts: list[LayoutBlock]) -> None:
    """One mark alone may be a dash of speech, or an ordinal."""
    for has_mark, group in groupby(parts, lambda part: bool(LIST_MARK.match(part.lines[0].text))):
        run = [part for part in group if part.kind == "paragraph"]
        if has_mark and len(run) > 1:
            for part in run:
                part.kind = "list item"


def _mark_headings(parts: list[LayoutBlock], connectives: frozenset[str]) -> None:
    """A heading is a short line with no stop, after a finished paragraph and before another."""
    running = [part for part in parts if part.kind in RUNNING_TEXT]
    if len(running) > 1 and running[0] is parts[0] and _is_headline(*parts[:2]):
        running.pop(0).kind = "heading"
    before: LayoutBlock | None = None
    run: list[LayoutBlock] = []
    for part in running:
        most = HEADING_WORDS if before else HEADLINE_WORDS
        if part.kind == "paragraph" and _could_be_heading(part.text, most, connectives):
            run.append(part)
            continue
        # A kicker, a headline and a standfirst may all stand above a byline.
        is_credited = before is None and any(
            above.kind in ("byline", "date") for above in parts[: 2 * MOST_HEADINGS]
        )
        longest = 2 * MOST_HEADINGS if is_credited else MOST_HEADINGS
        if 0 < len(run) <= longest and _is_finished(before) and _is_prose(part):
            for heading in run:
                is_under_headline = before is None and heading is not parts[0]
                is_name = is_under_headline and _is_name(heading.text)
                heading.kind = "byline" if is_name else "heading"
        before, run = part, []


def _mark_signature(before: LayoutBlock, last: LayoutBlock) -> None:
    """A bare name, set apart below the last paragraph, is the author's."""
    is_bare_name = _is_name(last.text) and not _is_closed(last.text) and "," not in last.text
    is_apart = not last.follows_on and layout.ends_sentence(before.text) and _is_finished(before)
    if last.kind == "paragraph" and is_bare_name and is_apart:
        last.kind = "byline"


def _is_headline(first: LayoutBlock, second: LayoutBlock) -> bool:
    """Whether a first line is a headline whatever its stop: a credit follows, or it asks."""
    text = first.text
    if first.kind != "paragraph" or not _is_short(text, HEADLINE_WORDS):
        return False
    if second.kind in ("byline", "date"):
        return not text.endswith(".") or second.kind == "byline"
    if _is_name(second.text) and not _is_closed(second.text):
        return text.endswith(("?", "!"))
    is_question = text.endswith("?") and _is_short(text, HEADING_WORDS) and not _SPEECH.match(text)
    is_apart = not second.follows_on and not _is_short(second.text, HEADLINE_WORDS)
    return is_question and is_apart and not text[0].islower()


def _could_be_heading(text: str, most_words: int, connectives: frozenset[str]) -> bool:
    if text[0].islower() or _is_closed(text) or not _is_short(text, most_words):
        return False
    words = text.split()
    is_cut_off = len(words) > NAME_WORDS and words[-1] in connectives
    # A headline may quote someone. Further down, a quotation is someone speaking.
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


def _is_finished(part: LayoutBlock | None) -> bool:
    """Whether the next line cannot be the rest of this paragraph, or what its colon promises."""
    return part is None or not part.text.endswith((":", ",", ";"))


def _is_prose(part: LayoutBlock) -> bool:
    text = part.text
    has_stop = text.endswith(":") or _STOP.search(text)
    return part.kind == "list item" or bool(has_stop and not text[0].islower())


def _is_name(text: str) -> bool:
    words = text.partition(",")[0].split()
    return 1 < len(words) <= NAME_WORDS and all(word[0].isupper() for word in words)
