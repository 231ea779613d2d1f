"""A warning for text that does not look like its corpus's language."""

import re
from dataclasses import dataclass, field

from ..diagnostics import Diagnostics, Tally
from ..items import Document
lazy from ...languages.dictionary import Dictionary

FIRST = 100
EVERY = 100
"""After the first `FIRST` documents, one in this many is sampled."""

_WORD = re.compile(r"[^\W\d_]{2,}")
_CHARACTERS = 600
_FEWEST_WORDS = 8
_MOST_UNKNOWN = 0.4


@dataclass
class LanguageCheck:
    """Samples documents, and notes those with many words that the dictionary lacks."""

    language: str
    _seen: int = 0
    _sampled: list[tuple[str, str]] = field(default_factory=list)

    def add(self, document: Document) -> None:
        if self._seen < FIRST or (self._seen % EVERY == 0 and len(self._sampled) < 20 * FIRST):
            self._sampled.append((document.id, document.text[:_CHARACTERS]))
        self._seen += 1

    def report(self, diagnostics: Diagnostics) -> None:
        dictionary = Dictionary(self.language)
        foreign = Tally()
        for id, text in self._sampled:
            # Names are in no dictionary, so capitalised words tell nothing.
            words = [word for word in _WORD.findall(text) if not word.istitle()]
            unknown = sum(dictionary.is_unknown(word.lower()) for word in words)
            if len(words) >= _FEWEST_WORDS and unknown > _MOST_UNKNOWN * len(words):
                foreign.add(id)
        if foreign.count:
            diagnostics.notes.append(
                f"Text that does not look like the language {self.language!r}, in "
                f"{foreign.count:,} of the {len(self._sampled):,} documents checked: {foreign}. "
                "See --lang."
            )
