"""Finding and downloading models, against a hub on loopback that is laid out like Stanza's."""

import hashlib
import json
import runpy
import shutil
import socket
import ssl
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from potka.services.errors import InputError, SetupError
from potka.services.parsing import constituency, parsers, stanza_files, stanza_updates
from potka.services.parsing.parse import ParserSpec
from potka.services.parsing.parsers import STANZA_PROCESSORS

from ..deployment import Deployment, self_signed

VERSION = stanza_files.resources_version()
NEEDS = {"pretrain": "conll17", "forward_charlm": "oscar", "backward_charlm": "oscar"}
DEFAULTS = {
    "tokenize": "gsd_nocharlm",
    "mwt": "gsd",
    "pos": "gsd_charlm",
    "depparse": "gsd_charlm",
    "ner": "news",
}


def served(hub, language, name=""):
    return hub.root / f"stanza-{language}/resolve/v{VERSION}/models" / name


def publish(hub, index):
    pattern = "/stanza-{lang}/resolve/v{resources_version}/models/{filename}"
    index = index | {"url": hub.url + pattern}
    (hub.root / f"resources_{VERSION}.json").write_text(json.dumps(index))


@pytest.fixture
def index(hub):
    """Stand-in files under an index with the official one's aliases, options and dependencies."""
    entry = {}
    for kind, name in (DEFAULTS | NEEDS | {"constituency": "ctb"}).items():
        path = served(hub, "zh-hans", f"{kind}/{name}.pt")
        path.parent.mkdir(parents=True)
        path.write_text(kind)
        entry[kind] = {name: {"md5": hashlib.md5(kind.encode()).hexdigest()}}
    for kind in ("pos", "depparse"):
        needs = [{"model": need, "package": name} for need, name in NEEDS.items()]
        entry[kind]["gsd_charlm"]["dependencies"] = needs
    default = DEFAULTS | {"lemma": "identity", "optional": {"constituency": "ctb"}}
    index = {"zh-hans": entry | {"packages": {"default": default}}, "zh": {"alias": "zh-hans"}}
    publish(hub, index)
    return index


@pytest.fixture
def fast_index(hub, index):
    """The same with a `default_fast` package, whose tagger and parser need only word vectors."""
    entry = index["zh-hans"]
    fast = entry["packages"]["default_fast"] = DEFAULTS | {"lemma": "identity"}
    for kind in ("pos", "depparse"):
        served(hub, "zh-hans", f"{kind}/gsd_nocharlm.pt").write_text("fast")
        needs = [{"model": "pretrain", "package": "conll17"}]
        md5 = hashlib.md5(b"fast").hexdigest()
        entry[kind]["gsd_nocharlm"] = {"md5": md5, "dependencies": needs}
        fast[kind] = "gsd_nocharlm"
    publish(hub, index)
    return index


def models_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.pt")}


def test_the_default_folder_and_sites_are_stanzas(monkeypatch):
    from stanza.resources import common

    monkeypatch.delenv("STANZA_RESOURCES_URL")
    fresh = runpy.run_path(common.__file__)  # It reads the environment on import.
    assert fresh["DEFAULT_MODEL_DIR"] == str(stanza_files.host_folder())
    assert fresh["DEFAULT_RESOURCES_URL"] == stanza_files.INDEX_URL
    assert fresh["STANFORDNLP_RESOURCES_URL"] == stanza_files.STANFORD_URL


@pytest.fixture(scope="module")
def full_index():
    """Every language, in an index made by the code that makes the official one."""
    from stanza.resources import default_packages as defaults
    from stanza.resources import prepare_resources as official

    index = {"multilingual": {}}
    for number, (language, treebank) in enumerate(defaults.default_treebanks.items()):
        if language in ("multilingual", *official.allowed_empty_languages):
            continue
        charlm = "charlm" if language in defaults.default_charlms else "nocharlm"
        network = "nopretrain" if language in defaults.no_pretrain_languages else charlm
        names = {"tokenize": "_nocharlm", "pos": f"_{network}", "depparse": f"_{network}"}
        names |= {"mwt": ""} if number % 2 else {}
        names |= {"lemma": f"_{charlm}"} if number % 3 else {}
        entry = index[language] = {}
        lighter = [(kind, "_nocharlm") for kind, ending in names.items() if ending == "_charlm"]
        for kind, ending in [*names.items(), *lighter]:
            needs = official.get_dependencies(kind, language, treebank + ending)
            entry.setdefault(kind, {})[treebank + ending] = {"md5": "", "dependencies": needs}
            for need in needs:
                entry.setdefault(need["model"], {})[need["package"]] = {"md5": ""}
        official.build_lang_packages(index, language)
    index = official.process_lcode(index)
    official.process_misc(index)
    return index


@pytest.mark.parametrize("package", [None, "default"])
def test_every_language_needs_the_files_that_stanza_opens(full_index, tmp_path, package):
    from stanza.pipeline.core import build_default_config
    from stanza.resources import common

    codes = full_index.keys() - {"url", "multilingual"}
    assert len(codes) > 150
    for code in codes:
        ours = stanza_files._listed(full_index, tmp_path, code, STANZA_PROCESSORS, package)
        language = full_index[code].get("alias", code)
        is_fast = not package and "default_fast" in full_index[language]["packages"]
        assert ours.package == ("default_fast" if is_fast else "default")
        wanted = dict.fromkeys(("tokenize", "pos", "lemma", "depparse"), ours.package)
        listed = common.maintain_processor_list(full_index, language, None, wanted)
        listed = common.add_dependencies(full_index, language, listed)
        config = build_default_config(full_index, language, str(tmp_path), listed)
        assert ours.processors == tuple(kind for kind, _ in listed)
        assert {str(ours.path(name)) for name in ours.files} == {
            path for key, path in config.items() if key.endswith("_path")
        }


def test_a_region_has_the_models_of_its_language(full_index, tmp_path):
    served = {"pt-br": "pt", "zh-cn": "zh-hans", "zh-tw": "zh-hant", "sr-latn": "sr"}
    for code, models in served.items():
        assert (
            stanza_files._listed(full_index, tmp_path, code, STANZA_PROCESSORS, None).language
            == models
        )
    with pytest.raises(InputError, match="no models for the language 'sr-cyrl'"):
        stanza_files._listed(full_index, tmp_path, "sr-cyrl", STANZA_PROCESSORS, None)


def test_a_mirror_stands_in_for_the_official_hub(hub, index, full_index, monkeypatch):
    assert full_index["url"].startswith(stanza_files.HUB_URL + "/")
    # So that the real hub is out of reach even if the mirror is ignored.
    hidden = full_index["url"].replace(stanza_files.HUB_URL, f"{hub.url}/blocked")
    monkeypatch.setattr(stanza_files, "HUB_URL", f"{hub.url}/blocked")
    monkeypatch.setenv("HF_ENDPOINT", f"{hub.url}/")
    (hub.root / f"resources_{VERSION}.json").write_text(json.dumps(index | {"url": hidden}))
    (hub.root / "stanfordnlp").symlink_to(".")
    parsers.resolve("stanza", "zh")
    assert f"/stanfordnlp/stanza-zh-hans/resolve/v{VERSION}/models/mwt/gsd.pt" in hub.requests


@pytest.mark.parametrize("processors", [STANZA_PROCESSORS, constituency.PROCESSORS])
def test_a_download_gives_the_files_that_stanza_would_load(hub, index, tmp_path, processors):
    import stanza
    from stanza.pipeline.core import filter_variants
    from stanza.resources import common

    wanted = dict.fromkeys(processors, "default")
    listed = common.maintain_processor_list(index, "zh-hans", None, wanted, maybe_add_mwt=False)
    listed = filter_variants(common.add_dependencies(index, "zh-hans", listed))
    theirs = tmp_path / "theirs"
    stanza.download(
        "zh",
        str(theirs),
        package=None,
        processors={kind: specs[0].package for kind, specs in listed},
        resources_url=hub.url,
        model_url="default",
        logging_level="ERROR",
    )
    expected = models_in(theirs)
    if "mwt" not in processors:  # Stanza adds it, though pre-tokenised text has no use for it.
        expected.pop("zh-hans/mwt/gsd.pt")
    stanza_files.fetch(tmp_path / "ours", "zh", processors, None)
    assert models_in(tmp_path / "ours") == expected
    assert "zh-hans/pretrain/conll17.pt" in expected


def test_racing_callers_download_each_file_once(hub, index):
    with ThreadPoolExecutor(4) as pool:
        specs = set(pool.map(lambda _: parsers.resolve("stanza", "zh"), range(4)))
    assert [spec.model for spec in specs] == [None]
    assert len(hub.requests) == len(set(hub.requests)) == 8


@pytest.mark.parametrize("fault", ["corrupt", "absent"])
def test_a_failed_download_leaves_nothing_and_is_resumed(hub, index, fault):
    path = served(hub, "zh-hans", "depparse/gsd_charlm.pt")
    path.write_text("depp") if fault == "corrupt" else path.unlink()
    with pytest.raises(SetupError, match="checksum" if fault == "corrupt" else "404"):
        parsers.resolve("stanza", "zh")
    assert not list(stanza_files.host_folder().glob("zh-hans/depparse/*"))
    path.write_text("depparse")
    hub.requests.clear()
    parsers.resolve("stanza", "zh")
    assert len(hub.requests) == 1


def test_a_file_may_have_its_former_checksum(hub, index):
    entry = index["zh-hans"]["mwt"]["gsd"]
    entry.update(alternate_md5=entry["md5"], md5="0" * 32)
    publish(hub, index)
    assert parsers.resolve("stanza", "zh").checksum


def test_a_login_page_does_not_become_the_index(hub):
    (hub.root / f"resources_{VERSION}.json").write_text("<html>Please log in</html>")
    with pytest.raises(SetupError):
        parsers.resolve("stanza", "hr")
    assert not (stanza_files.host_folder() / "resources.json").exists()


def test_a_silent_hub_is_given_up_with_the_ways_out(monkeypatch):
    monkeypatch.setattr(stanza_files, "TIMEOUTS", (0.1, 0.1))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("STANZA_RESOURCES_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(SetupError, match="no answer from") as refusal:
            parsers.resolve("stanza", "hr")
    assert "potka parse CORPUS --parser lexical\n" in str(refusal.value)
    assert "potka parse CORPUS --parser stanza --parser-model FOLDER" in str(refusal.value)


def test_a_bad_certificate_is_named(tmp_path, monkeypatch):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*self_signed(tmp_path))
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setenv("STANZA_RESOURCES_URL", f"https://127.0.0.1:{server.server_port}")
        with pytest.raises(SetupError, match=r"no certificate that .* trusts.*REQUESTS_CA_BUNDLE"):
            parsers.resolve("stanza", "hr")


def test_machines_agree_again_after_stanford_replaces_a_file(hub, index, tmp_path, monkeypatch):
    def on(machine):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / machine))

    def tagger(spec):
        models = stanza_updates.locate(spec, STANZA_PROCESSORS)
        return models.path("pos/gsd_charlm.pt").read_text()

    for machine in ("early worker", "submitter"):
        on(machine)
        old = parsers.resolve("stanza", "zh")
    served(hub, "zh-hans", "pos/gsd_charlm.pt").write_text("retrained")
    index["zh-hans"]["pos"]["gsd_charlm"]["md5"] = hashlib.md5(b"retrained").hexdigest()
    publish(hub, index)

    on("later worker")
    with pytest.raises(SetupError, match="run `potka download zh` where you submit"):
        parsers.load(old)

    on("submitter")
    hub.requests.clear()
    assert "parses it anew" in Deployment(STANZA_RESOURCES_URL=hub.url)("download zh").err
    assert len(hub.requests) == 2, "only the index and the file that changed"
    new = parsers.refresh(old)
    on("later worker")
    assert tagger(new) == "retrained"
    for machine in ("early worker", "submitter"):
        on(machine)
        assert [tagger(spec) for spec in (new, old, new)] == ["retrained", "pos", "retrained"]


def test_a_new_spec_gets_the_fast_package_and_a_stored_one_keeps_its_own(hub, fast_index):
    fast = parsers.resolve("stanza", "zh")
    assert fast.package == "default_fast"
    assert not [request for request in hub.requests if "_charlm" in request]
    large = parsers.resolve("stanza", "zh", package="default")
    assert "package" not in large.plain(), "as the first release stored it"
    assert parsers.refresh(ParserSpec(**large.plain())) == large
    assert parsers.refresh(ParserSpec(**fast.plain())) == fast
    assert large.identity() != fast.identity()
    assert constituency.resolve("zh").package == "default"
    with pytest.raises(InputError, match="Choose one of default, default_fast"):
        parsers.resolve("stanza", "zh", package="fast")


def test_an_offline_copy_of_the_default_package_serves_a_new_spec(hub, fast_index, caplog):
    large = parsers.resolve("stanza", "zh", package="default")
    shutil.rmtree(served(hub, "zh-hans"))
    assert parsers.resolve("stanza", "zh") == large
    assert "slower package" in caplog.text
    assert parsers.resolve("stanza", "zh", str(stanza_files.host_folder())).package == "default"
    with pytest.raises(SetupError, match="404"):
        parsers.resolve("stanza", "zh", package="default_fast")


def test_an_update_of_a_shared_file_keeps_both_packages(hub, fast_index):
    old = [parsers.resolve("stanza", "zh", package=name) for name in ("default", "default_fast")]
    served(hub, "zh-hans", "mwt/gsd.pt").write_text("retrained")
    fast_index["zh-hans"]["mwt"]["gsd"]["md5"] = hashlib.md5(b"retrained").hexdigest()
    publish(hub, fast_index)
    assert stanza_updates.update("zh", STANZA_PROCESSORS)[1]
    for spec in old:
        for version, content in ((spec, "mwt"), (parsers.refresh(spec), "retrained")):
            models = stanza_updates.locate(version, STANZA_PROCESSORS)
            assert models.path("mwt/gsd.pt").read_text() == content
    assert not stanza_updates.update("zh", STANZA_PROCESSORS)[1]


@pytest.mark.parametrize("language", ["hr", "url"])
def test_a_language_that_stanza_lacks(index, language):
    with pytest.raises(InputError, match=r"(?s)no models.*--parser lexical"):
        parsers.resolve("stanza", language)


def test_no_download_unless_allowed_nor_into_a_named_folder(hub, index, tmp_path):
    with pytest.raises(SetupError, match=r"resources\.json cannot be read"):
        parsers.resolve("stanza", "zh", download=False)
    with pytest.raises(SetupError, match="typo"):
        parsers.resolve("stanza", "zh", str(tmp_path / "typo"))
    assert not hub.requests


def test_a_named_folder_becomes_absolute(index, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STANZA_RESOURCES_DIR", "mine")
    by_variable = parsers.resolve("stanza", "zh")
    monkeypatch.setenv("STANZA_RESOURCES_DIR", "other")
    assert parsers.resolve("stanza", "zh", "mine") == by_variable
    assert by_variable.model == str(tmp_path / "mine")


def test_a_worker_uses_its_own_copy_only_if_it_is_the_same(index, tmp_path):
    stanza_files.fetch(tmp_path / "laptop", "zh", STANZA_PROCESSORS, None)
    spec = parsers.resolve("stanza", "zh", str(tmp_path / "laptop"))
    moved = shutil.move(tmp_path / "laptop", tmp_path / "moved")
    with pytest.raises(SetupError, match=r"Copy the models to .*laptop"):
        parsers.load(spec)
    shutil.copytree(moved, stanza_files.host_folder())
    models = stanza_files.locate(spec, STANZA_PROCESSORS)
    models.path("pretrain/conll17.pt").write_text("other vectors")
    with pytest.raises(SetupError, match="not those that the job was submitted with"):
        parsers.load(spec)


def test_an_exported_spec_looks_where_this_machine_keeps_models(index, tmp_path, monkeypatch):
    spec = parsers.resolve("stanza", "zh")
    foreign, present = spec.but(model=str(tmp_path / "absent")), spec.but(model=str(tmp_path))
    assert parsers.for_this_machine(foreign) == spec
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(tmp_path / "mine"))
    assert (
        parsers.for_this_machine(foreign)
        == parsers.for_this_machine(spec)
        == spec.but(model=str(tmp_path / "mine"))
    )
    assert parsers.for_this_machine(present) == present


def test_files_are_read_again_only_after_a_change(index, monkeypatch):
    spec = parsers.resolve("stanza", "zh")
    with monkeypatch.context() as patch:
        patch.delattr(hashlib, "file_digest")
        assert parsers.resolve("stanza", "zh") == spec
    (stanza_files.host_folder() / "zh-hans/pos/gsd_charlm.pt").write_text("retrained")
    assert parsers.resolve("stanza", "zh").checksum != spec.checksum


def test_a_new_host_downloads_real_models_and_parses(hub, official_shape):
    shutil.copytree(official_shape / "hr", served(hub, "hr"))
    publish(hub, json.loads((official_shape / "resources.json").read_text()))
    spec = parsers.resolve("stanza", "hr")
    shutil.rmtree(stanza_files.host_folder())
    [[sentence]] = parsers.load(spec)(["Jutros pada kiša."])
    assert sentence.forms == ("Jutros", "pada", "kiša", ".")


def test_resolving_and_downloading_import_no_heavy_library(index):
    script = """
import sys
from potka.services.parsing import constituency, parsers
parsers.resolve("stanza", "zh"), parsers.resolve("lexical", "hr"), constituency.resolve("zh")
assert not {"torch", "stanza", "spacy", "numpy", "simplemma"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
