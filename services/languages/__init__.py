"""Rules and word lists for particular languages, with defaults from CLDR for all others.

A few rules outside this package also assume a language. docs/parsers.md lists them.
"""

from functools import cache

from .base import Language
from .codes import base_language
from .croatian import Croatian
from .english import English
from .french import French

__all__ = ["LANGUAGES", "Language", "get"]

LANGUAGES: dict[str, type[Language]] = {"en": English, "hr": Croatian, "fr": French}


@cache
def get(code: str) -> Language:
    """The `Language` for a code. A language with no subclass gets the generic one."""
    return LANGUAGES.get(base_language(code), Language)(code)
