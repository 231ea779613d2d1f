"""Length alone: the control that any measure of a text's quality has to beat."""

import math
from typing import ClassVar

import numpy as np

from ..batch import Batch
from .base import Constant, FeatureFunction, FeatureGroup


class Group(FeatureGroup):
    names = ("log characters per sentence", "log sentences")
    measures_order = False
    priors: ClassVar = {"log characters per sentence": 1.0}

    def prepare(self, batch: Batch) -> FeatureFunction:
        characters = (sum(len(s.text) for s in passage.parse) for passage in batch.passages)
        sentences = batch.sentences
        rows = [(math.log1p(total / sentences), math.log(sentences)) for total in characters]
        return Constant(np.array(rows))
