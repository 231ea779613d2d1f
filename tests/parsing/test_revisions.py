"""Specs that an earlier release stored, and what this one makes of them."""

import pytest

from potka.services.errors import SetupError
from potka.services.parsing import checksums, parsers
from potka.services.parsing.parse import ParserSpec

STORED = {
    "name": "stanza",
    "language": "hr",
    "sentence_per_line": False,
    "checksum": "0123456789abcdef",
    "precision": "fp32",
}


def test_checksums_are_those_of_the_first_release(tmp_path):
    (tmp_path / "model.pt").write_text("weights")
    assert checksums.of_files([tmp_path / "model.pt"]) == "3634dea57cc54070"
    assert checksums.of_libraries(()) == "6b86b273ff34fce1"


def test_old_parses_keep_their_key_and_new_ones_get_another():
    stored = ParserSpec(**STORED)
    assert stored.identity() == STORED
    assert parsers.for_this_machine(stored).identity() == STORED | {"revision": parsers.REVISION}


def test_a_worker_finishes_an_earlier_releases_job_and_refuses_a_later_ones():
    spec = parsers.resolve("lexical", "en")
    assert len(parsers.load(spec.but(revision=1))(["It rained. We left."])[0]) == 2
    with pytest.raises(SetupError, match="Upgrade this worker"):
        parsers.load(spec.but(revision=parsers.REVISION + 1))
