"""Realisation: from the clauses of a draft to its text."""

import re
from collections.abc import Sequence

from ...languages import Language
from ..rulebook import Rulebook
from ..tokens import capitalise
from .drafts import PlannedClause

_LAST_WORD = re.compile(r"(?<![\w-])(\w+) $")
_FIRST_WORD = re.compile(r" (\w+)(?![\w-])")


def realise(clauses: Sequence[PlannedClause], rulebook: Rulebook, language: Language) -> str:
    """The text of some clauses, with fillers joined, capitals set and stops added."""
    sentences: list[str] = []
    stops: list[str] = []
    for pattern, _, fillers in clauses:
        if pattern.template.opens:
            sentences.append("")
            stops.append("")
        text, words = sentences[-1], iter(fillers)
        filled = ""
        for part in pattern.template.parts:
            if isinstance(part, str):
                # Drop a word that repeats the filler's last one, as in "Fast food food".
                first = _FIRST_WORD.match(part)
                repeats = first and f" {filled}".casefold().endswith(first[0].casefold())
                text += part[first.end() :] if first and repeats else part
                filled = ""
            else:
                filled = next(words).words
                text = _joined(text, filled, language)
        sentences[-1], stops[-1] = text, pattern.template.stop
    if not rulebook.final_stop:
        stops[-1] = ""
    return " ".join(_finished(*pair, rulebook) for pair in zip(sentences, stops, strict=True))


def _joined(text: str, words: str, language: Language) -> str:
    """The text followed by a filler, with "a" or "an" chosen and a doubled article dropped."""
    last = _LAST_WORD.search(text)
    if last and words.casefold().startswith(last[0].casefold()):
        return text[: last.start()] + words
    if last and last[1].lower() in language.joins:
        return text[: last.start()] + language.joined(last[1].lower(), words, like=last[1]) + words
    return text + words


def _finished(sentence: str, stop: str, rulebook: Rulebook) -> str:
    # A name such as "iPhone" keeps its spelling.
    if rulebook.capitals and sentence.partition(" ")[0].islower():
        sentence = capitalise(sentence)
    return (
        sentence if not stop or sentence.endswith(stop) else sentence + rulebook.stop_space + stop
    )
