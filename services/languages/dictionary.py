"""What libraries know of a language's words: lemmas, function words and abbreviations."""

import sentencex
import simplemma
import stopwordsiso
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

# Where a library files a language under another code.
_LEMMAS_OF = {"hr": "hbs", "bs": "hbs", "sr": "hbs", "sh": "hbs", "cnr": "hbs", "no": "nb"}
_STOP_WORDS_OF = {"hbs": "hr", "nb": "no", "nn": "no"}
# Languages that write "20th" as "20.".
_ORDINAL_DOT = frozenset({
    "bs", "cnr", "cs", "da", "de", "et", "eu", "fi", "fo", "hbs", "hr", "hu",
    "is", "lb", "lv", "nb", "nn", "no", "pl", "sh", "sk", "sl", "sr", "tr",
})  # fmt: skip

SHORT_WORD = 3
"""With no list of function words, a word of up to this many letters is taken for one."""


class Dictionary:
    """Works for any language, and knows less where the libraries do not have it."""

    def __init__(self, language: str) -> None:
        self.language = language.partition("-")[0]
        self.has_ordinal_dot = self.language in _ORDINAL_DOT
        code = _LEMMAS_OF.get(self.language, self.language)
        self._code = code if code in SUPPORTED_LANGUAGES else None
        self._stop_words = stopwordsiso.stopwords(_STOP_WORDS_OF.get(code, code))

    def lemma(self, word: str) -> str:
        return simplemma.lemmatize(word, self._code) if self._code else word.lower()

    def is_function_word(self, word: str) -> bool:
        if not self._stop_words:
            return len(word) <= SHORT_WORD and word[-1].islower()
        return word.lower().replace("’", "'") in self._stop_words

    def is_unknown(self, word: str) -> bool:
        """Whether there is a dictionary, and it lacks this word."""
        return self._code is not None and not simplemma.is_known(word, self._code)

    def is_abbreviation(self, word: str) -> bool:
        # sentencex does not show its lists, but it does not split after what is on them.
        return len(sentencex.segment(self.language, f"Xx {word}. Xx")) == 1
