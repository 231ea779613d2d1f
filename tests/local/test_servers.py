import psutil

from potka.services.local import servers

from ..deployment import Deployment


def test_the_life_of_private_servers_in_a_deep_and_odd_home(monkeypatch):
    with Deployment.private(start=False, home="moj dom, 100%/" + "č" * 60) as potka:
        assert "potka up" in potka("status", code=1).out

        # Their pipes close, so the servers hold none of them.
        told = [command.communicate() for command in [potka.start("up"), potka.start("up")]]
        assert sum("Started" in err for _, err in told) == 1, told
        potka("status")
        first = [potka.supervisor, *potka.supervisor.children(recursive=True)]
        assert not [socket for process in first for socket in process.net_connections("inet")]
        assert potka.process("postgres").uids().real != 0
        assert (potka.home / "passwords.json").stat().st_mode & 0o077 == 0
        assert potka.value("SELECT 'Č' ILIKE 'č'") is True

        potka.owner("CREATE TABLE store.kept AS SELECT 7")
        monkeypatch.setattr(servers, "_code_fingerprint", lambda: "another release")
        assert "Potka has changed, so restarted" in potka("job list").err
        assert potka.owner("TABLE store.kept") == [(7,)]

        second = [potka.supervisor, *potka.supervisor.children(recursive=True)]
        assert "Stopped" in potka("down").err
        assert psutil.wait_procs(first + second, timeout=30)[1] == []
        assert "Nothing was running" in potka("down").err


def test_one_url_alone_is_refused():
    potka = Deployment(POTKA_DATABASE_URL="postgresql://potka:secret@127.0.0.1:9/potka")
    assert "POTKA_BROKER_URL" in potka("corpus list", code=2).err


def test_a_server_that_is_away_is_named_without_its_password():
    potka = Deployment(
        POTKA_DATABASE_URL="postgresql://potka:secret@127.0.0.1:9/potka",
        POTKA_BROKER_URL="redis://:secret@127.0.0.1:9/0",
    )
    told = potka("corpus list", code=1).err + potka("status", code=1).out
    assert "PostgreSQL" in told
    assert "secret" not in told
