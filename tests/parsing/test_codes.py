"""Language codes, as users write them and as libraries file them."""

import pytest

from potka.services.languages.codes import STANZA_SCRIPTS, best_match, language_code, same_language
from potka.services.languages.dictionary import Dictionary
from potka.services.parsing import parsers


@pytest.mark.parametrize(
    ("written", "code"),
    [
        ("eng", "en"), ("HRV", "hr"), ("ger", "de"), ("deu", "de"), ("iw", "he"), ("qaa", "qaa"),
        ("eng_GB", "en-gb"), ("zh_CN", "zh-cn"), ("srp-Latn", "sr-latn"), ("hbs", "sr-latn"),
        ("es-419", "es-419"), ("de-ch-1996", "de-ch-1996"), ("en-x-legal", "en-x-legal"),
    ],
)  # fmt: skip
def test_a_code_has_one_spelling(written, code):
    assert language_code(written) == language_code(code) == code


def test_regions_of_a_language_match_and_its_scripts_do_not():
    for pair in ("eng en", "en-gb en-us", "sr sr-latn", "zh-cn zh-hans", "zh-tw zh-hant"):
        assert same_language(*pair.split()), pair
    for pair in ("hr sr", "sr-cyrl sr-latn", "zh-tw zh-hans"):
        assert not same_language(*pair.split()), pair


@pytest.mark.parametrize(
    ("code", "match"),
    [
        ("zh-cn", "zh"), ("zh-hans-sg", "zh"), ("zh-tw", "zh-hant"), ("zh-hk", "zh-hant"),
        ("sr-latn", "sr"), ("sr-rs", "sr"), ("sr-me", "sr"), ("sr-cyrl", None), ("hi-latn", None),
        ("pt-br", "pt"), ("ku", "kmr"), ("qaa", None),
    ],
)  # fmt: skip
def test_stanza_serves_a_code_in_the_same_script(code, match):
    index = ["url", "multilingual", "zh", "zh-hans", "zh-hant", "sr", "hi", "pt", "kmr"]
    assert best_match(code, index, STANZA_SCRIPTS) == match


@pytest.mark.parametrize(
    ("language", "text", "nouns"),
    [
        ("eng", "The ferries were in harbours.", ["ferry", "harbour"]),
        ("hrv", "Brodovi su u lukama.", ["brod", "luka"]),
        ("sr-Latn", "Brodovi su u lukama.", ["brod", "luka"]),
        ("sr", "Њихови бродови су у лукама, али ће отићи.", ["њихов", "брод", "лука", "отићи"]),
    ],
)
def test_lemmas_and_function_words(language, text, nouns):
    [[sentence]] = parsers.load(parsers.resolve("lexical", language))([text])
    assert [x for x, t in zip(sentence.lemmas, sentence.tags, strict=True) if t == "NOUN"] == nouns


def test_a_library_may_keep_a_retired_code():
    assert Dictionary(language_code("tl")).is_function_word("kanilang")
