import json
from dataclasses import asdict
from uuid import UUID

import pytest

from potka.services.generation.settings import Decoding
from potka.services.jobs import payloads as p
from potka.services.jobs.schedules import Schedule
from potka.services.jobs.steps import Step
from potka.services.store.collections import Snapshot
from potka.workers.stages import STAGES, stage

ID, SNAPSHOT = UUID(int=7), Snapshot(1, 2)
SCHEDULE = Schedule(1, 2, "0 3 * * *", "UTC", 100, 1.0, folder="/in")
DECODING = {"seed": 3, "decoder": None, "candidates": 1}
RUN = {"model": "m", "schedule": asdict(SCHEDULE), "turn": 4, "challenger": True, "champion": 9}

AS_RELEASE_0_1_STORED_THEM = [
    ("parse", {"only": [str(ID)]}, p.ParsePayload((ID,))),
    ("parse", RUN, p.ParsePayload()),
    ("train", {"model": "m"}, p.TrainPayload("m")),
    ("cluster", RUN, p.ClusterPayload(challenger=True)),
    ("induce", RUN, p.InducePayload("m", challenger=True)),
    ("contest", RUN, p.ComparePayload(9)),
    ("evaluate", RUN, p.EvaluatePayload()),
    ("judge", RUN, p.PromotePayload(9, SCHEDULE, 4)),
    ("collect", {"folder": "/in"}, p.CollectPayload("/in")),
    (
        "split",
        {"title": "t", "baselines": True, "decoding": DECODING},
        p.VersionSplit("t", True, Decoding(seed=3)),
    ),
    (
        "split",
        {"title": "t", "system": "full", "folds": 5, "baselines": False, "decoding": DECODING},
        p.FoldsSplit("t", "full", 5, False, Decoding(seed=3)),
    ),
    (
        "split",
        {"title": "t", "experiment": "base", "corpora": [["news", [1, 2]]]},
        p.ExperimentSplit("t", "base", (("news", SNAPSHOT),)),
    ),
]


@pytest.mark.parametrize(("name", "stored", "payload"), AS_RELEASE_0_1_STORED_THEM)
def test_a_stored_payload_is_read_and_survives_being_stored_again(name, stored, payload):
    assert p.payload_from_json(name, stored) == payload
    row = Step(payload, SNAPSHOT).row(job_id=1) | {"id": 1}
    assert Step.from_row(json.loads(json.dumps(row))).payload == payload


def test_every_stage_is_registered_under_its_payloads_name():
    assert [stage(name).payload_type.stage for name in STAGES] == list(STAGES)
    assert STAGES.keys() == p._PAYLOAD_TYPES.keys()


def test_prerequisites_get_their_own_settings_and_a_challengers_hold_out():
    settings = {"method": "conditioned", "clusters": {"count": 3}}
    steps = Step(p.InducePayload("m", True), SNAPSHOT, settings=settings).with_prerequisites()
    assert [(step.payload, step.settings) for step in steps] == [
        (p.ClusterPayload(challenger=True), {"count": 3}),
        (p.AssignPayload(), {}),
        (p.InducePayload("m", True), settings),
    ]
