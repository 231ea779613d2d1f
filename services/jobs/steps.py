"""The parts of a job: it is a list of steps, and each step is done by tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID

from sqlalchemy import RowMapping

from ..store.collections import Snapshot
from ..store.items import InputSpec
from .payloads import Payload, SubsetPayload, payload_from_json, to_json

QUEUES = ("parse", "train", "apply", "files")

OPEN = ("waiting", "queued", "running")
"""The states of a task that has not ended."""


@dataclass(frozen=True)
class Step[P: Payload = Any]:
    """One stage of a job, on one snapshot of a collection. The payload says which stage."""

    payload: P
    snapshot: Snapshot
    input_spec: InputSpec = field(default_factory=InputSpec)
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The settings that are part of the key of the stage's results."""
    version_id: int | None = None
    always: bool = False
    """Whether the step runs even if an earlier step has failed."""
    id: int = 0
    job_id: int = 0

    @property
    def stage(self) -> str:
        return self.payload.stage

    @property
    def only(self) -> Sequence[UUID]:
        """The documents that the step is limited to. It is empty for a whole collection."""
        return self.payload.only if isinstance(self.payload, SubsetPayload) else ()

    def with_payload[Q: Payload](self, payload: Q) -> Step[Q]:
        """A step of another stage, with the same items, settings and version."""
        step: Step = self
        return replace(step, payload=payload)

    def with_prerequisites(self) -> list[Step]:
        """The steps that this one needs, and then this one. Each computes only what is missing."""
        earlier = [
            replace(
                self.with_payload(payload),
                settings=payload.own_settings(self.settings),
                version_id=None,
            )
            for payload in self.payload.prerequisites()
        ]
        return [*earlier, self]

    @staticmethod
    def from_row(row: RowMapping) -> Step:
        """The step in a row of the table `steps`."""
        return Step(
            payload_from_json(row["stage"], row["options"]),
            Snapshot(row["collection_id"], row["revision"]),
            InputSpec.model_validate(row["form"]),
            row["settings"],
            row["version_id"],
            row["always"],
            row["id"],
            row["job_id"],
        )

    def row(self, job_id: int) -> dict[str, Any]:
        """The values of a new row of the table `steps`."""
        return self.snapshot._asdict() | {
            "job_id": job_id,
            "stage": self.stage,
            "form": self.input_spec.plain(),
            "settings": self.settings,
            "options": to_json(self.payload),
            "version_id": self.version_id,
            "always": self.always,
        }


@dataclass(frozen=True)
class Task[P: Payload = Any]:
    """One attempt at a task, as a worker holds it."""

    id: int
    attempt: int
    step: Step[P]
    items: Sequence[UUID]
