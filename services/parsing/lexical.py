"""The lexical parser, which needs no model: it finds sentences, tokens and lemmas by rules."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from operator import iadd

import regex

from ..languages.dictionary import Dictionary
from .layout import MAX_SENTENCE_TOKENS, passages, sentence_slices
from .parse import Parse, Sentence
from .splitter import Splitter

CACHED_CHUNKS = 1 << 17

_TOKEN = regex.compile(
    r"""
    \p{Han}                                           # No spaces: a character stands for a word.
    | \p{Hiragana}{1,40} | [\p{Katakana}ー]{1,40}
    | (?:\p{L}\.){2,10}                               # U.S.
    | \d{1,20}(?:[.,:]\d{1,20}){1,5}                  # 1.250,50
    | (?P<part>[\w--\p{Han}]{1,60})(?:[-'’](?&part)){0,5}
    | \.{2,10} | -{2,10} | `` | '' | \S
    """,
    regex.VERBOSE | regex.V1,
)


class _ChunkCache(dict[str, tuple[str, ...]]):
    """The tokens of each space-delimited chunk of text. A hit costs half of `lru_cache`'s."""

    def __init__(self, tokenise: Callable[[str], tuple[str, ...]]) -> None:
        self._tokenise = tokenise

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        if len(self) >= CACHED_CHUNKS:
            self.clear()
        tokens = self[chunk] = self._tokenise(chunk)
        return tokens


class LexicalParser:
    """Tags content words NOUN, function words X, and other tokens NUM or PUNCT."""

    def __init__(self, language: str, sentence_per_line: bool) -> None:
        self._sentence_per_line = sentence_per_line
        self._dictionary = Dictionary(language)
        self._split = Splitter(self._dictionary)
        self._tokens = _ChunkCache(self._tokenise).__getitem__

    def __call__(self, texts: Sequence[str]) -> list[Parse]:
        return [list(self._parse(text)) for text in texts]

    def _parse(self, text: str) -> Iterator[Sentence]:
        for passage in passages(text, self._sentence_per_line):
            for sentence in (passage,) if self._sentence_per_line else self._split(passage):
                fields: tuple[str, ...] = tuple(
                    reduce(iadd, map(self._tokens, sentence.split(" ")), [])
                )
                forms, lemmas, tags = fields[::3], fields[1::3], fields[2::3]
                if len(forms) <= MAX_SENTENCE_TOKENS:
                    yield Sentence(sentence, forms, lemmas, tags)
                    continue
                spans = [match.span() for match in _TOKEN.finditer(sentence)]
                for piece in sentence_slices(forms):
                    part = sentence[spans[piece.start][0] : spans[piece.stop - 1][1]]
                    yield Sentence(part, forms[piece], lemmas[piece], tags[piece])

    def _tokenise(self, chunk: str) -> tuple[str, ...]:
        """The form, lemma and tag of each token, in one flat tuple."""
        return tuple(field for match in _TOKEN.finditer(chunk) for field in self._token(match[0]))

    def _token(self, form: str) -> tuple[str, str, str]:
        if not any(map(str.isalpha, form)):
            return form, form, "NUM" if form[0].isnumeric() else "PUNCT"
        lemma = self._dictionary.lemma(form)
        is_letter = len(form) == 1 and form.lower() != form.upper()
        is_content = not is_letter and not self._dictionary.is_function_word(form)
        return form, lemma, "NOUN" if is_content else "X"
