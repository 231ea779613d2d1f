"""The typed arguments of each stage, and the typed result of a job.

A payload's class names the stage that takes it. Its fields are stored as JSON in `steps.options`,
so their names must not change. Stored keys that a class lacks are ignored: release 0.1 gave every
step of a job the same keys.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, TypedDict
from uuid import UUID

from pydantic import TypeAdapter

from ..generation.settings import Decoding
from ..store.collections import Snapshot
from .schedules import Schedule


@dataclass(frozen=True)
class Payload:
    """What a stage needs to know besides its step's items, settings and model version."""

    stage: ClassVar[str]
    """The stage's name, as it is stored and shown."""

    def prerequisites(self) -> tuple[Payload, ...]:
        """The stages that must run on the same items first, in order."""
        return ()

    def own_settings(self, model_settings: Mapping[str, Any]) -> Mapping[str, Any]:
        """The part of a model's settings that this stage takes when it is a prerequisite."""
        return {}


@dataclass(frozen=True)
class SubsetPayload(Payload):
    """The base of the stages that can be limited to some documents of a corpus."""

    only: tuple[UUID, ...] = ()
    """The ids of those documents. If it is empty, the stage takes the whole collection."""


@dataclass(frozen=True)
class FitPayload(Payload):
    """The base of the stages that fit a model and store it as a new version."""

    model: str
    challenger: bool = False
    """Whether a schedule fits it. It then skips held-out items, and is not promoted untested."""


class ParsePayload(SubsetPayload):
    """Parse documents."""

    stage = "parse"


class GridPayload(Payload):
    """Build entity grids."""

    stage = "grid"

    def prerequisites(self) -> tuple[Payload, ...]:
        return (ParsePayload(),)

    def own_settings(self, model_settings: Mapping[str, Any]) -> Mapping[str, Any]:
        return dict(model_settings.get("grid", model_settings))


class TrainPayload(FitPayload):
    """Fit a ranker."""

    stage = "train"

    def prerequisites(self) -> tuple[Payload, ...]:
        return ParsePayload(), GridPayload()


class RankPayload(Payload):
    """Score documents."""

    stage = "rank"

    def prerequisites(self) -> tuple[Payload, ...]:
        return ParsePayload(), GridPayload()


@dataclass(frozen=True)
class ClusterPayload(Payload):
    """Fit a clustering of series."""

    stage = "cluster"
    challenger: bool = False
    """Whether it is for a schedule's challenger, and so must skip held-out series."""

    def own_settings(self, model_settings: Mapping[str, Any]) -> Mapping[str, Any]:
        return dict(model_settings.get("clusters", model_settings))


class AssignPayload(Payload):
    """Assign every series to a cluster of the job's clustering."""

    stage = "assign"

    def prerequisites(self) -> tuple[Payload, ...]:
        return (ClusterPayload(),)


class InducePayload(FitPayload):
    """Fit a generator."""

    stage = "induce"

    def prerequisites(self) -> tuple[Payload, ...]:
        return ClusterPayload(self.challenger), AssignPayload()


class GeneratePayload(Payload):
    """Write drafts."""

    stage = "generate"


class CheckPayload(SubsetPayload):
    """Find the faults of documents, or of the texts of series."""

    stage = "check"


@dataclass(frozen=True)
class SplitPayload(Payload):
    """The base of the three ways to split items into the trials of an evaluation."""

    stage = "split"
    title: str


@dataclass(frozen=True)
class VersionSplit(SplitPayload):
    """Measure the step's model version on the items that it did not learn from."""

    baselines: bool
    decoding: Decoding


@dataclass(frozen=True)
class FoldsSplit(SplitPayload):
    """Cross-validate the step's settings."""

    system: str
    """The name under which the settings appear in the results."""
    folds: int
    baselines: bool
    decoding: Decoding


@dataclass(frozen=True)
class ExperimentSplit(SplitPayload):
    """Run one of the published experiments."""

    experiment: str
    corpora: tuple[tuple[str, Snapshot], ...]
    """The name and the snapshot of each corpus."""


class EvaluatePayload(Payload):
    """Run the trials of the job's evaluation."""

    stage = "evaluate"


class SummarisePayload(Payload):
    """Compute the figures of the job's evaluation."""

    stage = "summarise"


@dataclass(frozen=True)
class CollectPayload(Payload):
    """Import the new and changed files of a schedule's folders."""

    stage = "collect"
    folder: str
    texts_folder: str | None = None


@dataclass(frozen=True)
class ReviewPayload(Payload):
    """Decide whether a scheduled run retrains its model."""

    stage = "review"
    model: str
    schedule: Schedule
    turn: int
    """The model's count of champion changes when the run began."""


@dataclass(frozen=True)
class ComparePayload(Payload):
    """Plan the trials that compare the job's new version with the champion."""

    stage = "contest"
    champion: int
    """The id of the champion's version."""


@dataclass(frozen=True)
class PromotePayload(Payload):
    """Promote or refuse the job's new version, by the outcomes of those trials."""

    stage = "judge"
    champion: int
    schedule: Schedule
    turn: int


@dataclass(frozen=True)
class DeliverPayload(Payload):
    """Plan the steps that apply the champion to a schedule's target."""

    stage = "deliver"
    schedule: Schedule


@dataclass(frozen=True)
class WritePayload(Payload):
    """Write the new results to a schedule's output file."""

    stage = "write"
    schedule: Schedule


class CheckKey(TypedDict):
    """Identifies the findings of one model version in one collection."""

    version_id: int
    collection_id: int


class JobResult(TypedDict, total=False):
    """What a job has made so far, for its later steps and for the command that prints it."""

    run: int
    checked: CheckKey
    clustering: UUID
    evaluation: UUID
    version: int
    trained: bool
    """False if `version` existed already, with the same items and settings."""
    replaced: int | None
    """The version that was the champion before `version`."""
    kept: int
    """The champion that stays, because too few drafts of `version` were ok."""


def fit_payload(stage: str, model: str, challenger: bool = False) -> FitPayload:
    """The payload of a model kind's `fit_stage`."""
    payload_type = TrainPayload if stage == TrainPayload.stage else InducePayload
    return payload_type(model, challenger)


def to_json(value: Any, declared: Any = None) -> dict[str, Any]:
    """A payload, or a value of the `declared` type, as it is stored."""
    return dict(_adapter(declared or type(value)).dump_python(value, mode="json"))


def payload_from_json(stage: str, stored: Mapping[str, Any]) -> Payload:
    """The payload of a stored step."""
    payload_type = _PAYLOAD_TYPES[stage]
    if payload_type is VersionSplit and "experiment" in stored:
        payload_type = ExperimentSplit
    elif payload_type is VersionSplit and "folds" in stored:
        payload_type = FoldsSplit
    payload: Payload = _adapter(payload_type).validate_python(stored)
    return payload


def result_from_json(stored: Mapping[str, Any]) -> JobResult:
    """The result of a stored job."""
    result: JobResult = _adapter(JobResult).validate_python(stored)
    return result


_PAYLOAD_TYPES: dict[str, type[Payload]] = {
    payload_type.stage: payload_type
    for payload_type in (
        *(ParsePayload, GridPayload, TrainPayload, RankPayload, CheckPayload),
        *(ClusterPayload, AssignPayload, InducePayload, GeneratePayload),
        *(VersionSplit, EvaluatePayload, SummarisePayload),
        *(CollectPayload, ReviewPayload, ComparePayload, PromotePayload),
        *(DeliverPayload, WritePayload),
    )
}


_ADAPTERS: dict[type, TypeAdapter[Any]] = {}


def _adapter(declared: type) -> TypeAdapter[Any]:
    # Built on first use, since building them all would slow down every command.
    if declared not in _ADAPTERS:
        _ADAPTERS[declared] = TypeAdapter(declared)
    return _ADAPTERS[declared]
