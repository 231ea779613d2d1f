"""Reading and writing of CoNLL-U, with coreference in CorefUD's `Entity=` notation.

The `conllu` library builds a dict per token and names no line in its errors, so only the tests use
it, to check this module.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from ..errors import InputError
from .parse import Mention, Parse, Sentence
lazy from . import surface

UNIVERSAL_TAGS = frozenset({
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM",
    "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
})  # fmt: skip
COLUMNS = 10
BLANK = "_"
NO_TREE = "# tree = placeholder"
"""The comment above a sentence that has no tree, and is written with a flat one."""

_TEXT = re.compile(r"#\s*text\s*=(.*)")
_MULTIWORD = re.compile(r"\d+-(\d{1,9})")
_EMPTY_NODE = re.compile(r"\d+\.\d+")
_ENTITY = re.compile(r"(?:^|\|)Entity=([^|]*)")
_RESERVED_IN_ID = re.compile(r"[\s/%]")
_BRACKET = re.compile(r"(\(?)([^()]+)(\)?)")

_NumberedLine = tuple[int, str]


def parse(block: str) -> Parse:
    """Read one document. Multiword tokens and empty nodes are skipped.

    A word with no lemma gets its form as the lemma.
    """
    groups = list(_groups(block))
    sentences = [sentence for lines in groups if (sentence := _sentence(lines))]
    if sentences and all(UNIVERSAL_TAGS.isdisjoint(sentence.tags) for sentence in sentences):
        number = next(number for lines in groups for number, line in lines if line[0] != "#")
        raise InputError(
            f"line {number}: the document has no universal tags (NOUN, VERB ...) in its fourth "
            "column, so its nouns cannot be found. Add them, or add the documents as plain text."
        )
    return sentences


def _groups(block: str) -> Iterator[list[_NumberedLine]]:
    lines: list[_NumberedLine] = []
    for number, line in enumerate(block.split("\n"), 1):
        if line := line.strip():
            lines.append((number, line))
        elif lines:
            yield lines
            lines = []
    yield lines


def _sentence(lines: list[_NumberedLine]) -> Sentence | None:
    text = ""
    words: list[list[str]] = []
    numbers: list[int] = []
    spelled: list[str] = []
    brackets: list[tuple[int, int, str]] = []
    written = 0  # The last word that the surface text covers.
    for number, line in lines:
        if line[0] == "#":
            if match := _TEXT.match(line):
                text = match[1]
            continue
        row = line.split("\t")
        if len(row) != COLUMNS or not row[1]:
            found = len(row) if len(row) != COLUMNS else "an empty FORM"
            raise InputError(
                f"line {number}: expected {COLUMNS} columns separated by tabs, found {found}. "
                f"Write {BLANK} in a column that has no value."
            )
        position = last = len(words) + 1
        if row[0] == str(position):
            words.append(row)
            numbers.append(number)
        elif match := _MULTIWORD.fullmatch(row[0]):
            last = int(match[1])
        elif _EMPTY_NODE.fullmatch(row[0]):
            last = 0
        else:
            raise InputError(
                f"line {number}: expected word number {position}, found {row[0]!r}. "
                "Number each sentence's words from 1, and leave a blank line between sentences."
            )
        if not text and last > written:
            written = last
            spelled.append(row[1] if "SpaceAfter=No" in row[9] else row[1] + " ")
        if "Entity=" in row[9] and (match := _ENTITY.search(row[9])):
            brackets.append((position, len(words), match[1]))
    if not words:
        return None
    _, forms, lemmas, tags, _, _, heads, relations, _, _ = zip(*words, strict=True)
    tree = _heads(heads, numbers)
    # If another parser has filled in the tree since, the comment no longer holds.
    if any(line == NO_TREE for _, line in lines) and (tree, relations) == _flat_tree(tags):
        tree = ()
    return Sentence(
        text=" ".join((text or "".join(spelled)).split()),
        forms=forms,
        lemmas=tuple([f if x in (BLANK, "") else x for f, x in zip(forms, lemmas, strict=True)]),
        tags=tuple(["X" if tag in (BLANK, "") else tag for tag in tags]),
        heads=tree,
        relations=relations if tree else (),
        mentions=_mentions(brackets, len(words)),
    )


def _heads(column: Sequence[str], numbers: Sequence[int]) -> tuple[int, ...]:
    """The HEAD column as numbers. Cycles are allowed, since published treebanks have them."""
    if set(column) == {BLANK}:
        return ()
    known = {str(head): head for head in range(len(column) + 1)}
    heads = []
    for number, head in zip(numbers, column, strict=True):
        if head not in known:
            raise InputError(
                f"line {number}: the head is {head!r}. "
                f"It must be a word of this sentence (1 to {len(column)}), or 0 for the root."
            )
        heads.append(known[head])
    return tuple(heads)


def _mentions(brackets: list[tuple[int, int, str]], length: int) -> tuple[Mention, ...]:
    """Mentions from (first word, last word, brackets). For an empty node, first exceeds last."""
    opened: defaultdict[str, list[int]] = defaultdict(list)
    mentions = []
    for first, last, value in brackets:
        for opens, label, closes in _BRACKET.findall(value):
            entity = _entity(label)
            if opens:
                opened[entity].append(first)
            if closes and opened[entity]:
                mentions.append(Mention(entity, opened[entity].pop(), last))
    # A mention that runs on into the next sentence counts where it starts.
    mentions += [Mention(entity, start, length) for entity in opened for start in opened[entity]]
    return tuple(sorted((m for m in mentions if m.start <= m.end), key=_outermost_first))


def _entity(label: str) -> str:
    """The entity's id. CorefUD puts it first (`e1-person`), and older GUM second (`person-1`)."""
    fields = label.split("-", 2)[:2]
    return (fields[-1] if fields[0].isalpha() else fields[0]).partition("[")[0]


def _outermost_first(mention: Mention) -> tuple[int, int, str]:
    return mention.start, -mention.end, mention.entity


def write(id: str, parse: Parse, source: str | None = None) -> str:
    """One document as CoNLL-U, ending in a blank line so that documents can be concatenated.

    `source` is the CoNLL-U that the parse was read from, which supplies XPOS and FEATS.
    """
    morphology = _morphology(source or "")
    lines = [f"# newdoc id = {' '.join(id.split())}"]
    if any(sentence.mentions for sentence in parse):
        lines.append("# global.Entity = eid-etype-head-other")
    prefix = _RESERVED_IN_ID.sub(lambda match: quote(match[0], safe=""), id)
    block = 0
    for number, sentence in enumerate(parse, 1):
        if sentence.block != block:
            block = sentence.block
            lines.append("# newpar")
        lines += [f"# sent_id = {prefix}-{number}", f"# text = {sentence.text}"]
        if not sentence.heads:
            lines.append(NO_TREE)
        lines += [*map("\t".join, _rows(sentence, morphology)), ""]
    return "\n".join(lines) + ("\n" if parse else "\n\n")


def _morphology(source: str) -> Iterator[tuple[str, str, str]]:
    """The LEMMA, XPOS and FEATS of each word, as they were written."""
    rows = (line.split("\t") for lines in _groups(source) for _, line in lines)
    return ((row[2] or BLANK, row[4] or BLANK, row[5] or BLANK) for row in rows if row[0].isdigit())


def _rows(
    sentence: Sentence, morphology: Iterator[tuple[str, str, str]]
) -> Iterator[tuple[str, ...]]:
    """The columns of each word, and of each multiword token before its first word."""
    heads, relations = (
        (sentence.heads, sentence.relations) if sentence.heads else _flat_tree(sentence.tags)
    )
    brackets = _brackets(sentence.mentions)
    for first, last, form, space_after in surface.tokens(sentence):
        spacing = [] if space_after else ["SpaceAfter=No"]
        if first < last:
            yield f"{first}-{last}", form, *[BLANK] * (COLUMNS - 3), "|".join(spacing) or BLANK
            spacing = []
        for i in range(first - 1, last):
            entity = [f"Entity={brackets[i + 1]}"] if i + 1 in brackets else []
            misc = "|".join(entity + spacing) or BLANK
            lemma, xpos, features = next(morphology, (sentence.lemmas[i], BLANK, BLANK))
            word = (str(i + 1), sentence.forms[i], lemma, sentence.tags[i], xpos, features)
            yield *word, str(heads[i]), relations[i], BLANK, misc


def _flat_tree(tags: Sequence[str]) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """The heads and relations that stand in for a tree, since UD has no sentence without one."""
    root = next((n for n, tag in enumerate(tags, 1) if tag != "PUNCT"), 1)
    heads = tuple(0 if n == root else root for n in range(1, len(tags) + 1))
    relations = ("punct" if tag == "PUNCT" else "dep" for tag in tags)
    return heads, tuple(r if head else "root" for head, r in zip(heads, relations, strict=True))


def _brackets(mentions: Sequence[Mention]) -> dict[int, str]:
    """The value of `Entity=` for each word that has one, in the order that CorefUD requires."""
    closing: defaultdict[int, str] = defaultdict(str)
    opening: defaultdict[int, str] = defaultdict(str)
    single: defaultdict[int, str] = defaultdict(str)
    for entity, start, end in sorted(mentions, key=_outermost_first):
        if start == end:
            single[start] += f"({entity})"
        else:
            opening[start] += f"({entity}"
            closing[end] = f"{entity})" + closing[end]
    return {
        n: closing[n] + opening[n] + single[n] if opening[n] else single[n] + closing[n]
        for n in {*closing, *opening, *single}
    }
