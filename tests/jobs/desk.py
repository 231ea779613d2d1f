"""A schedule whose stages run in the test's process, on the real database. That is quick."""

import csv
import os
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from unittest import mock

from potka.services.errors import InputError
from potka.services.jobs import schedules
from potka.services.jobs.payloads import CollectPayload, WritePayload
from potka.services.jobs.steps import Step, Task
from potka.services.store import collections, models
from potka.services.store.database import autocommit
from potka.workers import deliver, plans
from potka.workers.stages import stage

WORDS = {1: "Sum", 2: "Total"}
"""Each version of the generator writes its word and the sum of the levels."""

_model_files = {}


def table(series):
    """CSV for {id: {hour: level}}."""
    rows = [
        f"{id},{hour:02}:00,{series[id][hour]}\n" for id in series for hour in sorted(series[id])
    ]
    return "".join(["id,time,level\n", *rows])


def drafts(path):
    return {row["id"]: row["text"] for row in csv.DictReader(Path(path).read_text().splitlines())}


def add_generator(potka, name="m"):
    """Two versions that have only a house rule. They are induced once, and then imported."""
    for number, word in WORDS.items():
        file = Path(f"{name}.potka")
        if number not in _model_files:
            rule = f'[[sentences]]\ntext = "{word} {{sum(level)}}."\nrequired = true\n'
            Path("rules.toml").write_text(rule)
            potka("induce archive --name=made --rules=rules.toml")
            potka(f"model export made@{number}", file)
            _model_files[number] = file.read_bytes()
        file.write_bytes(_model_files[number])
        potka("model import", file, f"--name={name}")
    potka(f"model promote {name}@1")


class Desk:
    """The model `m` learns from `archive` and writes for `today`. Each has a folder of its name."""

    def __init__(self, potka):
        self.potka, self.database = potka, potka.runtime.database
        self.day, self._seconds = datetime(2027, 1, 1, tzinfo=UTC), count(1_000_000_000)
        for folder in ("archive", "today"):
            Path(folder).mkdir()
        Path("first.csv").write_text(table({"first": {6: 1, 12: 2}}))
        potka("dataset add archive first.csv")
        add_generator(potka)
        self.schedule("drafts.csv")

    def schedule(self, output, model="m"):
        with self.database.begin() as db:
            archive = collections.find(db, "archive")
            collections.add_like(db, "today", archive)
            self.saved = schedules.Schedule(
                *(models.find(db, model).model_id, archive.id, "0 0 29 2 *", "UTC", 1, 1),
                folder=str(Path("archive").absolute()),
                target_id=collections.find(db, "today").id,
                target_folder=str(Path("today").absolute()),
                output=str(Path(output).absolute()),
            )
            schedules.save(db, self.saved, datetime.now(UTC) + timedelta(days=1))

    def put(self, path, content):
        """Write a file that has long been still, and is newer than those written before."""
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(content if isinstance(content, str) else table(content))
        os.utime(path, (second := next(self._seconds), second))

    def correct(self, name, series, options=""):
        Path("fix.csv").write_text(table(series))
        self.potka(f"dataset add {name} fix.csv --replace {options}")

    def collect(self, name="today", **options):
        """The problems that the stage reports, if any."""
        with self.database.connect() as db:
            snapshot = collections.find(db, name).snapshot
        payload = CollectPayload(str(Path(name).absolute()), **options)
        try:
            self._do(Step(payload, snapshot, job_id=self._job()))
        except InputError as error:
            return str(error)
        return None

    def run(self):
        """Collect, generate and write. Returns the problems, if any."""
        problems = self.collect()
        with self.database.begin() as db:
            champion = models.champion(db, self.saved.model_id)
            (step,) = plans.apply(db, collections.find(db, "today"), champion).steps
        step = replace(step, job_id=self._job())
        self._do(step)
        with mock.patch.object(deliver, "datetime", mock.Mock(now=lambda zone: self.day)):
            self._do(step.with_payload(WritePayload(self.saved)))
        return problems

    def held(self, name="today"):
        """The dataset as {id: {hour: level}}, with the hours in their stored order."""
        found = self._sql(
            "SELECT name, rows FROM store.held WHERE collection = %(name)s", name=name
        )
        return {id: {int(time[:2]): level for time, level in rows} for id, rows in found}

    def texts(self, name):
        return dict(self._sql("SELECT id, text FROM documents WHERE corpus = %(name)s", name=name))

    def _job(self):
        """One that has ended, so that no worker takes it."""
        new = """INSERT INTO store.jobs (title, state, potka, finished_at)
                 VALUES ('test', 'done', '', now()) RETURNING id"""
        return self._sql(new)[0][0]

    def _sql(self, statement, **values):
        with self.database.begin() as db:
            return db.exec_driver_sql(statement, values).all()

    def _do(self, step):
        this = stage(step.stage)
        with autocommit(self.database) as db:
            chunks = db.scalars(this.plan(db, step)).all()
            stores = [this.run(db, Task(0, 1, step, ids)) for ids in chunks]
        with self.database.begin() as db:
            for store in stores:
                store(db)
            if this.close:
                this.close(db, step)
