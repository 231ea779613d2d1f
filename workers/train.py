"""The stage `train`: fit a ranker on parsed documents, and store it as a new version."""

from ..services.jobs.payloads import TrainPayload
from . import fitting
from .stage import Stage

STAGE = Stage(TrainPayload, "train", fitting.plan, fitting.run, fitting.close)
