"""What Potka knows of particular languages. The rest of the code learns from the user's texts."""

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
    """The language with this code. One with no class of its own has what the libraries know."""
    return LANGUAGES.get(base_language(code), Language)(code)
