"""Seeded runs of random events, against a plain model of what the store and the outputs hold.

Each file has its own hours of the day, so a series is spread over the files. No level is used
twice, unless a file goes back to what it said before.
"""

import json
from copy import deepcopy
from datetime import timedelta
from itertools import count
from pathlib import Path
from random import Random

import pytest

from .desk import WORDS, drafts

HOURS = {"a": [6, 8], "b": [10], "c": [12, 14]}
STEPS = 90


class Folder:
    """A folder's files as {file: {id: {hour: level}}}, and the collection that they should make."""

    def __init__(self, keeps):
        self.keeps = keeps
        self.files, self.last_gave, self.held = {}, {}, {}

    def collect(self):
        for file, series in self.files.items():
            ids = {*series, *(id for by, id in self.last_gave if by == file and not self.keeps)}
            for id in ids:
                before, now = self.last_gave.get((file, id), {}), series.get(id, {})
                if now == before:
                    continue
                self.last_gave[file, id] = now
                if id not in self.held and now:
                    gave = (self.last_gave.get((by, id), {}) for by in HOURS)
                    self.held[id] = {hour: one[hour] for one in gave for hour in one}
                levels = self.held.pop(id, {})
                levels = {h: v for h, v in levels.items() if self.keeps or h not in before} | now
                if levels:
                    self.held[id] = levels


class Outputs:
    """What each output file should hold: {id: text}, or the bytes that a person left."""

    def __init__(self, dated):
        self.dated = dated
        self.files, self.sent, self.last = {}, {}, {}

    def write(self, name, held, champion):
        results = {id: (levels, champion) for id, levels in held.items()}
        new = {id for id in held if self.sent.get(id) != results[id]}
        self.sent = deepcopy(results)
        last_path, last = self.last.get(name, (None, {}))
        shown = new if new and not self.dated else new | (last.keys() & held.keys())
        texts = {id: f"{WORDS[champion]} {sum(held[id].values())}." for id in shown}
        if new or (texts != last and last_path in self.files):
            paths = (f"{name}{f'.{n}' * (n > 1)}.csv" for n in count(1))
            path = next(path for path in paths if not isinstance(self.files.get(path), str))
            self.files[path] = texts
            self.last[name] = path, texts


class Events:
    """What people do, to the real thing and to the model alike."""

    kind = "dataset"

    def __init__(self, desk, name, seed, keeps):
        self.desk, self.name, self.rng = desk, name, Random(seed)
        self.model, self.earlier, self.levels = Folder(keeps), {f: [] for f in HOURS}, count(100)

    def ids(self, file):
        return ["x", "y", "z"]

    def hours(self, file):
        return self.rng.sample(HOURS[file], self.rng.randint(1, len(HOURS[file])))

    def put(self, file, series):
        self.desk.put(f"{self.name}/{file}.csv", series)

    def replace(self, id, levels):
        self.desk.correct(self.name, {id: levels})

    def check(self):
        held = self.desk.held(self.name)
        held.pop("first", None)
        assert held == self.model.held
        assert all(list(levels) == sorted(levels) for levels in held.values())

    def happen(self):
        rng, model, file = self.rng, self.model, self.rng.choice([*HOURS])
        series = deepcopy(model.files.get(file, {}))
        match rng.choice(["change"] * 4 + ["drop", "revert", "revert", "vanish", "fix", "remove"]):
            case "change":
                id = rng.choice(self.ids(file))
                series[id] = {hour: next(self.levels) for hour in self.hours(file)}
            case "drop" if series:
                del series[rng.choice([*series])]
            case "revert" if self.earlier[file]:
                series = rng.choice(self.earlier[file][-3:])
            case "vanish" if file in model.files:
                next(Path(self.name).glob(f"{file}.*")).unlink()
                del model.files[file]
                return None
            case "fix" if model.held:
                levels = model.held[id := rng.choice(sorted(model.held))]
                levels[rng.choice(sorted(levels))] = next(self.levels)
                return self.replace(id, levels)
            case "remove" if model.held:
                del model.held[id := rng.choice(sorted(model.held))]
                self.desk.potka(f"{self.kind} remove {self.name} --id {id}")
                return None
            case _:
                return None
        self.earlier[file].append(deepcopy(series))
        model.files.pop(file, None)
        model.files[file] = series
        return self.put(file, series)


class CorpusEvents(Events):
    """A document is a series with one level, in one file."""

    kind = "corpus"

    def ids(self, file):
        return [f"{file}{n}" for n in range(3)]

    def hours(self, file):
        return [0]

    def put(self, file, series, path=None):
        rows = [json.dumps({"id": id, "text": f"It is {series[id][0]}."}) for id in series]
        self.desk.put(path or f"{self.name}/{file}.jsonl", "".join(f"{row}\n" for row in rows))

    def replace(self, id, levels):
        self.put(None, {id: levels}, "fix.jsonl")
        self.desk.potka(f"corpus add {self.name} fix.jsonl --replace --lang=en")

    def check(self):
        expected = {id: f"It is {levels[0]}." for id, levels in self.model.held.items()}
        assert self.desk.texts(self.name) == expected


@pytest.mark.parametrize(("seed", "output"), [(1, "drafts"), (2, "%F")])
def test_the_target_and_its_outputs_follow_the_model(desk, seed, output):
    desk.schedule(f"out/{output}.csv")
    events, outputs, champion = Events(desk, "today", seed, keeps=False), Outputs("%" in output), 1
    rng = events.rng
    for _ in range(STEPS):
        match rng.choice(["files"] * 12 + ["run"] * 7 + ["edit", "take", "promote", "midnight"]):
            case "files":
                events.happen()
            case "edit" if outputs.files:
                path = Path("out", rng.choice(sorted(outputs.files)))
                path.write_text(edited := f"{path.read_text()}checked,by me,,\n")
                outputs.files[path.name] = edited
            case "take" if outputs.files:
                del outputs.files[name := rng.choice(sorted(outputs.files))]
                Path("out", name).unlink()
            case "promote":
                desk.potka(f"model promote m@{(champion := 3 - champion)}")
            case "midnight":
                desk.day += timedelta(days=1)
            case "run":
                assert desk.run() is None
                events.model.collect()
                events.check()
                outputs.write(desk.day.strftime(output), events.model.held, champion)
                assert {path.name for path in Path().glob("out/*")} == outputs.files.keys()
                for name, expected in outputs.files.items():
                    path = Path("out", name)
                    assert (
                        path.read_text() if isinstance(expected, str) else drafts(path)
                    ) == expected


@pytest.mark.parametrize("seed", [3])
@pytest.mark.parametrize("name", ["archive", "articles"])
def test_training_data_and_a_corpus_follow_the_model(desk, name, seed):
    if name == "articles":
        Path(name).mkdir()
        events = CorpusEvents(desk, name, seed, keeps=False)
        events.replace("first", {0: 1})
        events.model.held["first"] = {0: 1}
    else:
        events = Events(desk, name, seed, keeps=True)
    for _ in range(STEPS):
        if events.rng.random() < 0.7:
            events.happen()
        else:
            assert desk.collect(name) is None
            events.model.collect()
            events.check()
