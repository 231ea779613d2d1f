import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from potka.services.parsing import parsers

from .stanza_models import build_models


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        super().do_GET()

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """An empty stand-in for Stanza's hub, and an empty cache: no test can reach the real ones."""
    root = tmp_path / "hub"
    root.mkdir()
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root))
    server.root, server.requests = root, []
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
    for name in ("STANZA_RESOURCES_DIR", "STANZA_RESOURCES_VERSION", "STANZA_MODEL_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("HF_ENDPOINT", raising=False)
    monkeypatch.setenv("STANZA_RESOURCES_URL", server.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="session")
def news(corpora):
    """Croatian texts, with a sentence on each line."""
    lines = (corpora / "hr-news/test.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line)["text"] for line in lines]


@pytest.fixture(scope="session")
def parser(stanza_models):
    """The Stanza parser for a language, on the small models."""

    def load(language, **options):
        return parsers.load(parsers.resolve("stanza", language, str(stanza_models), **options))

    return load


@pytest.fixture(scope="session")
def official_shape(stanza_models, tmp_path_factory):
    """Croatian models built like Stanza's own: with word vectors and character language models."""
    folder, treebank = tmp_path_factory.mktemp("official"), stanza_models.parent / "hr-dev.conllu"
    options = {"hidden_dim": 24, "deep_biaff_hidden_dim": 16, "num_layers": 1, "lr": 0.03}
    return build_models(folder, stanza_models, "hr", treebank, (8, 24), max_steps=15, **options)
