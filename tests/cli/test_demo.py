import re
import shlex
from pathlib import Path

from potka.cli import demo

from ..made_up import stories, write_jsonl


def test_the_demo_twice_beside_a_users_own_work(potka, monkeypatch, tmp_path):
    monkeypatch.setitem(potka.environment, "STANZA_RESOURCES_DIR", str(tmp_path / "no-models"))
    potka("corpus add demo-news --lang=en --parser=lexical", write_jsonl("a.jsonl", stories(6)))
    potka("train demo-news --name=demo2-editor --preset=classic")
    own = """SELECT corpus, documents, (SELECT count(*) FROM models WHERE model = 'demo2-editor')
             FROM corpora WHERE corpus ~ '^demo2?-'"""

    first = potka("demo")
    assert "Stopped" not in first.err and potka.supervisor.is_running()
    assert potka.sql(own) == [{"corpus": "demo-news", "documents": 6, "count": 1}]
    for shown in (
        "lexical parser",
        "model-written",
        "role in each sentence",
        "{temperatura}",
        "°C",
    ):
        assert shown in first.out
    assert re.search(r"^full +\d\d\.\d% ", first.out, re.MULTILINE)
    assert len(re.findall(r"^\w+-[abc] +\w+ +\S+ +[123]$", first.out, re.MULTILINE)) == 12
    pages = {kind: Path(f"potka-demo/{kind}.html").read_text() for kind in ("ranker", "generator")}
    assert 'class="findings"' in pages["ranker"] and 'class="reference"' in pages["generator"]
    assert "bleu" not in (first.out + pages["generator"]).lower()

    tasks = potka.value("SELECT count(*) FROM tasks")
    edited = Path("potka-demo/examples/README.md")
    edited.write_text("mine")
    potka("down")
    second = potka("demo")
    assert second.out == first.out and edited.read_text() == "mine"
    assert "Nothing was running" in potka("down").err
    assert potka.value("SELECT count(*) FROM tasks") == tasks

    further = second.out.partition("these results:")[2].strip().splitlines()
    for command in further:
        assert "trajekt-c" in potka(command.partition("potka ")[2]).out


def test_the_suggested_command_needs_no_active_environment(monkeypatch, tmp_path):
    script = tmp_path / "my project/.venv/bin/potka"
    script.parent.mkdir(parents=True)
    script.touch(0o755)
    monkeypatch.setattr(demo.sysconfig, "get_path", lambda name: str(script.parent))
    monkeypatch.setitem(demo.deployment.FLAGS, "home", None)
    monkeypatch.setenv("PATH", "/nowhere")
    monkeypatch.chdir(tmp_path / "my project")
    assert demo.invocation() == ".venv/bin/potka"
    monkeypatch.chdir("/usr")
    assert shlex.split(demo.invocation()) == [str(script)]
    monkeypatch.setenv("PATH", str(script.parent))
    assert demo.invocation() == "potka"
