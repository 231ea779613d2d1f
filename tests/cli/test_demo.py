"""`potka demo`, and the output that the README quotes from it."""

import re
import shlex
from pathlib import Path

from potka.cli import demo, demo_examples

from ..made_up import stories, write_jsonl

README = Path(__file__).parents[2] / "README.md"


def test_the_demo_twice_beside_a_users_own_work(potka, monkeypatch, tmp_path):
    monkeypatch.setitem(potka.environment, "STANZA_RESOURCES_DIR", str(tmp_path / "no-models"))
    potka("corpus add demo-news --lang=en --parser=lexical", write_jsonl("a.jsonl", stories(6)))
    potka("train demo-news --name=demo2-editor --preset=classic")
    users = """SELECT corpus, documents, (SELECT count(*) FROM models WHERE model = 'demo2-editor')
               FROM corpora WHERE corpus ~ '^demo2?-'"""

    first = potka("demo")
    assert "Stopped" not in first.err and potka.supervisor.is_running()
    assert potka.sql(users) == [{"corpus": "demo-news", "documents": 6, "count": 1}]
    assert "lexical parser" in first.out and "model-written" in first.out
    assert len(first.out.splitlines()) < 70
    quoted = re.findall(r"^```text\n(.*?)^```", README.read_text(), re.DOTALL | re.MULTILINE)
    assert len(quoted) == 2
    for excerpt in quoted:
        assert excerpt in first.out
    assert len(re.findall(r"^ferry-[abc] +\S+ +[123]$", first.out, re.MULTILINE)) == 3
    assert 'class="findings"' in Path("potka-demo/ranker.html").read_text()
    assert "southwesterly winds" in Path("potka-demo/generator.html").read_text()

    tasks = potka.value("SELECT count(*) FROM tasks")
    edited = Path("potka-demo/examples/README.md")
    edited.write_text("mine")
    potka("down")
    second = potka("demo")
    assert second.out == first.out and edited.read_text() == "mine"
    assert "Nothing was running" in potka("down").err
    assert potka.value("SELECT count(*) FROM tasks") == tasks

    suggested = re.findall(r"^  .*?potka (.*)", second.out, re.MULTILINE)
    checked, explained, rulebook = (potka(command).out for command in suggested)
    assert "ferry-a" in checked and "ferry-a" in explained and "[[sentences]]" in rulebook


def test_each_language_gets_names_of_its_own_and_every_file_is_copied(potka):
    with potka.runtime.database.begin() as db:
        added = [demo_examples.add(db, language, "lexical") for language in ("hr", "en", "hr")]
    assert [(examples.news.name, examples.tomorrow.language) for examples in added] == [
        ("demo-news", "hr"),
        ("demo2-news", "en"),
        ("demo-news", "hr"),
    ]
    demo_examples.copy_to(Path("copies"))
    for names in demo_examples.FILES.values():
        assert all(Path("copies", name).exists() for name in names)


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
