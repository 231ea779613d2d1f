"""simplemma's lemmatiser, on dictionaries that load in milliseconds.

simplemma decodes a dictionary in Python, which costs each process from 0.2 s to several seconds.
So the decoded entries are cached on disk, as a hash table that needs no decoding.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from unicodedata import normalize
from zlib import crc32

import simplemma
from platformdirs import user_cache_path
from simplemma.strategies import DefaultStrategy, DictionaryLookupStrategy
from simplemma.strategies.dictionaries.dictionary_factory import (
    DecodedStrMapping,
    DefaultDictionaryFactory,
    DictionaryFactory,
)

from ..output.atomic import atomic_write

_BUCKETS = 1 << 16


class LemmaTable(DecodedStrMapping):
    """A read-only mapping from word forms to lemmas, with each form in the bucket of its CRC-32.

    A bucket is a line feed, followed by a line for each entry: the form, a tab and the lemma.
    """

    __slots__ = ("_buckets",)

    def __init__(self, buckets: list[bytes]) -> None:
        self._buckets = buckets

    def _lookup(self, key: str) -> str | None:
        form = key.encode()
        bucket = self._buckets[crc32(form) % _BUCKETS]
        start = bucket.find(b"\n%b\t" % form)
        if start < 0:
            return None
        start += len(form) + 2
        return bucket[start : bucket.index(b"\n", start)].decode()

    def __iter__(self) -> Iterator[str]:
        for bucket in self._buckets:
            for line in bucket.split(b"\n")[1:-1]:
                yield line.partition(b"\t")[0].decode()

    def __len__(self) -> int:
        return sum(bucket.count(b"\t") for bucket in self._buckets)


@cache
def load_dictionary(language: str) -> Mapping[str, str]:
    """The lemma of each word form, from the cache on disk. The first call on a machine fills it."""
    try:
        path = user_cache_path("potka") / "lemmas" / f"{language}-{simplemma.__version__}"
    except RuntimeError:  # The user has no home folder.
        return DefaultDictionaryFactory().get_dictionary(language)
    with suppress(OSError):
        # Every bucket ends with a NUL, so a truncated file has too few.
        if len(buckets := path.read_bytes().split(b"\0")[:-1]) == _BUCKETS:
            return LemmaTable(buckets)
    dictionary = DefaultDictionaryFactory().get_dictionary(language)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path, "wb") as file:
            buckets = _hash_into_buckets(dictionary)
            file.write(b"\0".join(buckets) + b"\0")
        return LemmaTable(buckets)
    return dictionary


def _hash_into_buckets(dictionary: Mapping[str, str]) -> list[bytes]:
    buckets = [bytearray(b"\n") for _ in range(_BUCKETS)]
    for form, lemma in dictionary.items():
        buckets[crc32(form.encode()) % _BUCKETS] += f"{form}\t{lemma}\n".encode()
    return list(map(bytes, buckets))


class _CachedDictionaries(DictionaryFactory):
    """Gives simplemma's strategies the dictionaries of `load_dictionary`."""

    def get_dictionary(self, lang: str) -> Mapping[str, str]:
        return load_dictionary(lang)


_LOOKUP = DictionaryLookupStrategy(_CachedDictionaries())
_LEMMATISER = simplemma.Lemmatizer(
    lemmatization_strategy=DefaultStrategy(dictionary_factory=_CachedDictionaries())
)


def lemmatise(word: str, language: str) -> str:
    """The lemma that `simplemma.lemmatize` gives."""
    return _LEMMATISER.lemmatize(word, language)


def is_known(word: str, language: str) -> bool:
    """Whether the dictionary has the word, with or without its capital, as `simplemma.is_known`."""
    return _LOOKUP.get_lemma(normalize("NFC", word), language) is not None
