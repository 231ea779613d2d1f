import subprocess
from pathlib import Path

import pytest
from alembic import command

from potka import schema
from potka.schema.migrate import alembic_config
from potka.services.local import servers
from potka.services.store.database import driver

from ..made_up import stories, write_jsonl

ADD = "--lang=en --parser=lexical"


def contents(potka):
    views = ("documents", "tokens", "models", "weights", "scores", "links")
    return {view: potka.owner(f"SELECT v::text FROM public.{view} v ORDER BY 1") for view in views}


def pg_dump(potka, file):
    """A dump of the whole database, as Potka 0.1's docs advised."""
    with potka.runtime.database.connect() as db:
        major = driver(db).info.server_version // 10_000
    program = servers.client(potka.runtime.config, "pg_dump", major, print)
    url = potka.runtime.config.database_url
    subprocess.run([program, "--format=custom", f"--file={file}", url], check=True)


def test_a_backup_restores_and_no_failure_loses_anything(potka, monkeypatch):
    odd = {"id": "odd", "text": "One\tline ends.\n\\.\nCOPY x FROM stdin;\n\\restrict 100% č."}
    potka(f"corpus add c {ADD}", write_jsonl("c.jsonl", [*stories(12), odd]))
    potka("train c --name=m --preset=classic")
    ranked = potka.rows("rank c --model=m")
    potka("schedule add m --cron='0 3 1 1 *'")
    before, reader = contents(potka), potka("status --url").out
    assert all(before.values())

    commands, run = [], subprocess.run
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "run", lambda c, **kw: commands.append(str(c)) or run(c, **kw))
        potka("backup good.dump")
    assert "--dbname" in commands[-1]
    assert potka.runtime.database.url.password not in "".join(commands)
    assert Path("good.dump").stat().st_mode & 0o077 == 0
    good = Path("good.dump").read_bytes()

    potka(f"corpus add later {ADD}", write_jsonl("later.jsonl", stories(2, 100)))
    later = contents(potka)
    Path("cut.dump").write_bytes(good[:-2000])
    assert "--replace" in potka("restore good.dump", code=2).err
    assert "is not a backup" in potka("restore c.jsonl --replace", code=2).err
    assert "nothing was changed" in potka("restore cut.dump --replace", code=2).err
    potka.owner("CREATE VIEW public.mine AS SELECT name FROM store.models")
    try:
        assert "view mine depends" in potka("restore good.dump --replace", code=2).err
        assert contents(potka) == later
        # A view on Potka's views is no obstacle, and stays.
        potka.owner("CREATE OR REPLACE VIEW public.mine AS SELECT corpus AS name FROM corpora")
        assert "potka schedule resume m" in potka("restore good.dump --replace").err
        assert potka.owner("TABLE public.mine") == [("c",)]
    finally:
        potka.owner("DROP VIEW public.mine")
    assert (contents(potka), potka("status --url").out) == (before, reader)
    assert potka.column("SELECT paused FROM schedules") == [True]
    potka(f"corpus add later {ADD}", "later.jsonl")
    assert len(potka.rows("rank later --model=m")) == 2

    with potka.beside() as own:
        assert "nothing was written" in own("backup good.dump", code=2).err
        own("restore good.dump")
        assert contents(own) == before
        assert own.rows("rank c --model=m") == ranked
        assert own.value("SELECT count(*) FROM scores") == len(ranked)

        # pg_dump fails, since the owner may no longer read one of the tables.
        own.owner("REVOKE SELECT ON store.weights FROM CURRENT_USER")
        assert "permission denied" in own("backup good.dump", code=2).err
    assert Path("good.dump").read_bytes() == good


@pytest.mark.parametrize("revision", ["0001", "9999"])
def test_an_older_backup_is_migrated_and_a_newer_one_refused(potka, revision):
    with potka.beside() as own:
        with own.runtime.database.begin() as db:
            db.exec_driver_sql("CREATE SCHEMA store")
            command.upgrade(alembic_config(db), "0001")
        own.owner("UPDATE store.alembic_version SET version_num = :it", it=revision)
        own.owner(
            "INSERT INTO store.collections (name, kind, language) VALUES ('d', 'dataset', 'en')"
        )
        pg_dump(own, "other.dump")
    if revision == "0001":
        potka("restore other.dump")
        assert potka.column("SELECT dataset FROM datasets") == ["d"]
    else:
        assert "A newer Potka made" in potka("restore other.dump", code=2).err
    assert potka.owner("TABLE store.alembic_version") == [(schema.REVISION,)]
