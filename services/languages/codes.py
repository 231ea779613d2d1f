"""Normalisation and matching of language codes (BCP 47), by CLDR's aliases and likely subtags."""

import re
from collections.abc import Collection, Mapping
from functools import cache
from typing import NamedTuple

lazy from babel import Locale, localedata
lazy from babel.core import get_global

from ..errors import InputError

_CODE = re.compile(r"[a-z]{2,3}(-[a-z0-9]+)*")
_SUBTAGS = re.compile(r"([a-z]+)(?:-([a-z]{4})\b)?(?:-([a-z]{2}|\d{3})\b)?(?:-(.+))?")

STANZA_SCRIPTS = {"sr": "latn"}
"""The script of Stanza's models, where it is not the language's usual one."""


class _Tag(NamedTuple):
    """The parts of a code. Those that it lacks are empty."""

    language: str
    script: str
    region: str
    rest: str


def language_code(written: str) -> str:
    """The usual code for what a user wrote: `eng` is `en`, and `pt_BR` is `pt-br`."""
    code = written.strip().lower().replace("_", "-")
    if not _CODE.fullmatch(code):
        raise InputError(f"{written!r} is not a language code. Give an ISO code, such as hr or en.")
    return "-".join(filter(None, _tag(code)))


def base_language(code: str) -> str:
    """The code without its script and region."""
    return code.partition("-")[0]


def locale_of(code: str) -> Locale:
    """CLDR's data for the language, or its root locale if it lacks the language."""
    base = base_language(code)
    return Locale.parse(base if localedata.exists(base) else "root")


def same_language(first: str, second: str) -> bool:
    """Whether two codes name one language. Regions may differ, but stated scripts may not."""
    tags = _tag(first), _tag(second)
    scripts = {_stated_script(tag) for tag in tags} - {""}
    return tags[0].language == tags[1].language and len(scripts) < 2


def best_match(code: str, offered: Collection[str], scripts: Mapping[str, str]) -> str | None:
    """The offered code that matches `code` exactly, or else in language and script.

    `scripts` gives the script of each offered code that is not in its language's usual one.
    """
    if code in offered:
        return code
    wanted = _tag(code)
    usual = scripts.get(wanted.language) or _likely_script(wanted.language)
    script = _stated_script(wanted) or usual
    tags = {candidate: _tag(candidate) for candidate in offered if _CODE.fullmatch(candidate)}
    suited = (
        candidate
        for candidate, tag in tags.items()
        if tag.language == wanted.language and (_stated_script(tag) or usual) == script
    )
    return min(suited, key=lambda candidate: (len(candidate), candidate), default=None)


@cache
def _tag(code: str) -> _Tag:
    """The parts of a code, with a three-letter or retired language replaced by the usual one."""
    tag = _split(code)
    alias = _split(get_global("language_aliases").get(tag.language, tag.language))
    return _Tag(alias.language, tag.script or alias.script, tag.region or alias.region, tag.rest)


def _split(code: str) -> _Tag:
    match = _SUBTAGS.fullmatch(code.lower().replace("_", "-"))
    assert match
    return _Tag(*match.groups(""))


def _stated_script(tag: _Tag) -> str:
    """The script that a code names, or that its region implies, as Taiwan does for Chinese."""
    return tag.script or _likely_script(f"{tag.language}_{tag.region.upper()}")


def _likely_script(locale: str) -> str:
    likely = get_global("likely_subtags").get(locale)
    return _split(likely).script if likely else ""
