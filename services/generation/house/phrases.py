"""Finds and replaces phrases in tokens, whatever their letter case."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..tokens import PAUSES, capitalise, fold, is_word, spell, tokenize


class Phrases:
    """A set of phrases to search for."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._spelled = {tuple(map(fold, tokenize(phrase))): phrase for phrase in phrases}
        self._lengths = sorted(set(map(len, self._spelled)), reverse=True)

    def __bool__(self) -> bool:
        return bool(self._spelled)

    def find(self, tokens: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """The start, end and phrase of each match. The leftmost wins, and then the longest."""
        words, start = tuple(map(fold, tokens)) if self else (), 0
        while start < len(words):
            runs = (words[start : start + length] for length in self._lengths)
            run = next((run for run in runs if run in self._spelled), ())
            if run:
                yield start, start + len(run), self._spelled[run]
            start += len(run) or 1

    def first_in(self, text: str) -> str | None:
        """The first of the phrases that a text has, if any."""
        return next((phrase for *_, phrase in self.find(tokenize(text))), None) if self else None


class Replacer:
    """Replaces wordings. It is idempotent, even if "rain" becomes "heavy rain"."""

    def __init__(self, wordings: Mapping[str, str]) -> None:
        self._wordings = wordings
        longer = (new for old, new in wordings.items() if Phrases([old]).first_in(new))
        self._phrases = Phrases([*longer, *wordings])

    def find(self, tokens: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """The start and end of each old wording, with the new one."""
        for start, end, old in self._phrases.find(tokens):
            if (new := self._wordings.get(old)) is not None:
                written = spell(tokens[start:end])
                if written[0].isupper() and not (old[0].isupper() and start):
                    new = capitalise(new)
                elif written[0].islower() and old[0].isupper():
                    new = new[0].lower() + new[1:]
                if new != written:
                    yield start, end, new

    def tokens(self, tokens: Sequence[str]) -> tuple[list[str], list[tuple[int, int]]]:
        """The new tokens, and for each the first and last old token that it stands for."""
        made, origins = list(tokens), [(index, index) for index in range(len(tokens))]
        for start, end, new in reversed(list(self.find(tokens))):
            words = tokenize(new)
            # A word that takes the place of a mark needs a space, and a mark needs none.
            is_spaced = tokens[start].startswith(" ") or not is_word(tokens[start])
            words[0] = (
                words[0] if is_spaced and words[0].strip() not in PAUSES else words[0].strip()
            )
            made[start:end], origins[start:end] = words, [(start, end - 1)] * len(words)
        return made, origins

    def sparing(self, cells: Iterable[object]) -> Replacer:
        """A replacer without the wordings in some cells, which a text must keep to be aligned."""
        texts = {cell for cell in cells if isinstance(cell, str)} if self._wordings else ()
        held = {old for text in texts for *_, old in self._phrases.find(tokenize(text))}
        kept = {old: new for old, new in self._wordings.items() if old not in held}
        return Replacer(kept) if held else self

    def __call__(self, text: str) -> str:
        tokens = tokenize(text) if self._wordings else []
        return spell(self.tokens(tokens)[0]) if any(self.find(tokens)) else text
