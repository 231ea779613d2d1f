"""The character offsets of a parse's sentences in the text that was parsed."""

from itertools import islice

import regex

from .parse import Parse

# A visible character with its combining marks. Parsing changes only what this skips: spaces,
# control characters, terminal colours and the way that accents and Korean syllables are composed.
_VISIBLE = regex.compile(r"\x1b\[[\d;]*m(*SKIP)(*FAIL)|[^\s\p{M}\p{C}][\p{M}\u1160-\u11ff]*")


def spans(text: str, parse: Parse) -> list[tuple[int, int]]:
    """The start and end of each sentence, such that `text[start:end]` is that sentence."""
    offsets = []
    last, position = (0, 0), 0
    for sentence in parse:
        first = _VISIBLE.search(text, position)
        if not first:
            offsets.append(last)
            continue
        last = first.span()
        if final := _last_character(text, first.start(), sentence.text):
            last, position = final.span(), final.end()
        offsets.append((first.start(), last[1]))
    return offsets


def _last_character(text: str, start: int, sentence: str) -> regex.Match[str] | None:
    """The last visible character of the sentence that begins at `start`, if it has any."""
    is_unchanged = bool(sentence) and text.startswith(sentence, start)
    if is_unchanged and (match := _VISIBLE.match(text, start + len(sentence) - 1)):
        return match
    matches = list(islice(_VISIBLE.finditer(text, start), len(_VISIBLE.findall(sentence))))
    return matches[-1] if matches else None
