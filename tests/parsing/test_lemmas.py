"""The cache of simplemma's dictionaries gives what simplemma does."""

import pwd
from random import Random

import pytest
import simplemma
from simplemma.strategies import DefaultDictionaryFactory

from potka.services.languages import lemmas

SMALL_LANGUAGE = "ms"


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads a dictionary as a new process would, with an empty cache folder."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return lambda: lemmas.load_dictionary.__wrapped__(SMALL_LANGUAGE)


def test_a_cached_dictionary_is_whole_and_a_truncated_one_is_made_again(load, tmp_path):
    original = dict(DefaultDictionaryFactory().get_dictionary(SMALL_LANGUAGE))
    load()
    [file] = tmp_path.glob("potka/lemmas/*")
    content = file.read_bytes()
    assert dict(load()) == original
    assert len(load()) == len(original)
    file.write_bytes(content[:-1])
    load()
    assert file.read_bytes() == content


def test_a_dictionary_loads_where_nothing_can_be_cached(load, tmp_path):
    (tmp_path / "potka").write_text("A file is in the folder's way.")
    assert load() == DefaultDictionaryFactory().get_dictionary(SMALL_LANGUAGE)


def test_lemmas_are_those_of_simplemma():
    forms = Random(0).sample(sorted(DefaultDictionaryFactory().get_dictionary("en")), 300)
    for form in forms:
        for word in (form, form.title(), form + "s", f"re-{form}", form + "’s", form + "e\u0301"):
            assert lemmas.lemmatise(word, "en") == simplemma.lemmatize(word, "en")
            assert lemmas.is_known(word, "en") == simplemma.is_known(word, "en")


def test_a_user_with_no_home_folder_gets_the_dictionary_too(load, monkeypatch):
    expected = dict(load())
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.delenv("HOME")
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    assert dict(load()) == expected
