"""docker-compose.yml, with its very commands run as processes that talk over loopback TCP."""

import json
import os
import shutil
import signal
import subprocess
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest

from potka.services.local import binaries
from potka.services.local.account import Account
from potka.services.local.home import Home

from ..deployment import COMMAND, Deployment, free_port, reachable_folder, wait_until
from ..made_up import stories, write_jsonl

FILE = Path(__file__).parents[2] / "docker-compose.yml"


def compose_config(**variables):
    if not (program := shutil.which("docker-compose")):
        pytest.skip("docker-compose is not on the PATH")
    command = [
        program,
        "--file",
        FILE,
        "--env-file",
        os.devnull,
        "--profile=*",
        "config",
        "--format=json",
    ]
    return subprocess.run(command, env=variables, capture_output=True, text=True)


def configured(postgres, redis, **variables):
    done = compose_config(POSTGRES_PASSWORD=postgres, REDIS_PASSWORD=redis, **variables)
    return json.loads(done.stdout)["services"]


def test_there_is_no_default_password():
    assert "_PASSWORD" in compose_config().stderr


def test_nothing_listens_beyond_loopback_or_runs_as_root():
    services = configured("a", "b")
    assert {port["host_ip"] for s in services.values() for port in s.get("ports", ())} == {
        "127.0.0.1"
    }
    assert all("build" in s or s["user"] != "root" for s in services.values())
    assert "\nUSER potka\n" in FILE.with_name("Dockerfile").read_text()
    assert [name for name, s in services.items() if "healthcheck" not in s] == ["migrate"]


def test_workers_get_their_settings_and_the_gpu_worker_a_device():
    given = {"POTKA_CONCURRENCY": "3", "HF_ENDPOINT": "http://127.0.0.1:9"}
    services = configured("a", "b", **given)
    worker, gpu = services["worker"], services["gpu-worker"]
    assert given.items() <= worker["environment"].items()
    # An empty HF_ENDPOINT would be taken for an address.
    assert configured("a", "b")["worker"]["environment"].get("HF_ENDPOINT") is None
    assert gpu["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
    assert (gpu["profiles"], gpu["environment"]["POTKA_DEVICE"]) == (["gpu"], "cuda")
    assert gpu["environment"]["POTKA_DATABASE_URL"] == worker["environment"]["POTKA_DATABASE_URL"]


def test_the_image_has_every_extra():
    project = tomllib.loads(FILE.with_name("pyproject.toml").read_text())["project"]
    extras = ",".join(name for name in project["optional-dependencies"] if name != "dev")
    assert f'"/src[{extras}]"' in FILE.with_name("Dockerfile").read_text()


def test_its_commands_run_a_job_and_a_backup_restores(tmp_path):
    with reachable_folder() as folder, ExitStack() as stack:
        home, account = Home(folder), Account.for_servers()
        services = configured(**home.passwords())
        programs = binaries.postgres(folder, None, account.can_reach, print)
        redis = binaries.redis(folder, account.can_reach, print)
        home.init_postgres(programs, account)
        ports = {"postgres": free_port(), "redis": free_port()}
        potka = Deployment(
            POTKA_CONCURRENCY=1,
            **{
                name: url.replace("postgres:5432", f"127.0.0.1:{ports['postgres']}").replace(
                    "redis:6379", f"127.0.0.1:{ports['redis']}"
                )
                for name, url in services["worker"]["environment"].items()
                if url is not None
            },
        )
        url = potka.environment["POTKA_DATABASE_URL"]

        def start(name, program, *more, **options):
            command = [*program, *services[name]["command"][1:], *more]
            process = subprocess.Popen(command, cwd=folder, env=potka.environment, **options)
            stack.callback(process.wait)
            stack.callback(process.send_signal, signal.SIGINT)
            return process

        def passes(name, program, *more):
            _, _, *arguments = services[name]["healthcheck"]["test"]
            variables = potka.environment | services["redis"]["environment"]
            return subprocess.run([*program, *arguments, *more], env=variables).returncode == 0

        def tool(name, *arguments):
            subprocess.run([programs / name, *arguments], check=True, cwd=tmp_path)

        # What the images do before their command.
        where = "-D", home.data, "-h", "127.0.0.1", "-k", "", "-p", str(ports["postgres"])
        start(
            "postgres", [programs / "postgres"], *where, user=account.user and account.user.pw_uid
        )
        start("redis", [redis], "--bind", "127.0.0.1", "--port", str(ports["redis"]))
        wait_until(lambda: passes("postgres", [programs / "pg_isready"], f"-p{ports['postgres']}"))
        wait_until(
            lambda: passes("redis", [redis.with_name("redis-cli"), "-p", str(ports["redis"])])
        )
        maintenance = f"--maintenance-db={url.removesuffix('potka')}postgres"
        tool("createdb", maintenance, "potka")

        assert "potka migrate" in potka("corpus list", code=2).err
        assert start("migrate", COMMAND).wait() == 0
        file = write_jsonl(tmp_path / "rows.jsonl", stories(12))
        potka("corpus add c --lang=en --parser=lexical", file)
        job = potka.detach("train c --name=m --preset=classic")
        assert "No worker serves the parse queue" in potka("job show", job).err
        assert not passes("worker", COMMAND)
        for name in ("worker", "worker", "scheduler"):
            start(name, COMMAND)
        potka("job wait", job)
        ranked = potka.rows("rank c --model=m")
        assert len(ranked) == 12
        assert passes("worker", COMMAND)

        potka("backup", tmp_path / "potka.dump")
        tool("createdb", maintenance, "restored")
        restored = potka.but(POTKA_DATABASE_URL=url.removesuffix("potka") + "restored")
        restored("restore", tmp_path / "potka.dump")
        assert restored.rows("rank c --model=m") == ranked
        assert restored.value("SELECT count(*) FROM scores") == 12
