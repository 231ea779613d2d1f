import os
import re
from importlib.resources import files
from itertools import product
from pathlib import Path

import pytest
from hypothesis import settings

from potka.workers.worker import THREAD_VARIABLES

from .deployment import Deployment

# Tests run in several processes, in which the linear algebra's own threads would only contend.
os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


SHARED_SET_UP = {
    "torch": r"test_language_model|test_stanza_(parser|speed)|an_encoder|downloads_real_models",
    "ranker": r"coherence/test_(checking|explain|formats|ranker|running_text)",
    "truth": r"test_truth",
}
"""Tests that share a slow import or a trained model, and so go to one process."""
SLOWEST = r"test_demo|test_the_examples_run|test_writing|test_corpora|test_wheel"
"""These start first, so that no process is left with one at the end."""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item, (group, pattern) in product(items, SHARED_SET_UP.items()):
        if re.search(pattern, item.nodeid):
            item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=lambda item: not re.search(SLOWEST, item.nodeid))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With POTKA_TEST_ALL set, as in CI, a test that would skip fails."""
    report = yield
    if report.skipped and os.environ.get("POTKA_TEST_ALL"):
        report.outcome = "failed"
    return report


def outside_data(part):
    """A folder under POTKA_TEST_DATA, which holds what the project may not redistribute."""
    root = os.environ.get("POTKA_TEST_DATA")
    if not root:
        pytest.skip("POTKA_TEST_DATA does not name the public corpora and small Stanza models")
    return Path(root, part).resolve(strict=True)


@pytest.fixture(scope="session")
def corpora():
    return outside_data("corpora")


@pytest.fixture(scope="session")
def stanza_models():
    return outside_data("stanza/models")


@pytest.fixture(scope="session")
def examples():
    return Path(str(files("potka.cli.examples")))


@pytest.fixture(scope="session")
def deployment():
    with Deployment.private(POTKA_SETTLE_SECONDS=0) as running:
        yield running


@pytest.fixture
def potka(deployment, tmp_path, monkeypatch):
    """The command line, on real servers and workers with an empty database, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    deployment.empty()
    return deployment


@pytest.fixture
def news(potka, examples):
    potka("corpus", "add", "news", examples / "vijesti.jsonl", "--lang=hr", "--parser=lexical")
    potka("corpus", "add", "drafts", examples / "sazeci.jsonl", "--lang=hr", "--parser=lexical")
    return potka


@pytest.fixture
def weather(potka, examples):
    texts = examples / "vrijeme-prognoze.csv"
    potka("dataset add weather --lang=hr", examples / "vrijeme-podaci.csv", "--texts", texts)
    potka("dataset add tomorrow --lang=hr", examples / "vrijeme-sutra.csv")
    return potka
