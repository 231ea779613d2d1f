"""Where a parse's sentences stand in the text that it was made from."""

from itertools import accumulate, pairwise

import regex

from .parse import Parse

# Parsing changes only what this skips: spaces, control characters, terminal colours and the way
# that accents and Korean syllables are composed.
_VISIBLE = regex.compile(r"\x1b\[[\d;]*m(*SKIP)(*FAIL)|[^\s\p{M}\p{C}][\p{M}\u1160-\u11ff]*")


def spans(text: str, parse: Parse) -> list[tuple[int, int]]:
    """For each sentence, its start and its end, such that `text[start:end]` is that sentence."""
    visible = [match.span() for match in _VISIBLE.finditer(text)] or [(0, 0)]
    counts = (len(_VISIBLE.findall(sentence.text)) for sentence in parse)
    last = len(visible) - 1
    return [
        (visible[min(first, last)][0], visible[min(max(end - 1, first), last)][1])
        for first, end in pairwise(accumulate(counts, initial=0))
    ]
