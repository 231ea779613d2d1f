"""Faults that no reordering would mend: repetition, fragments, and sentences unlike all the rest.

Every other group takes shared words as a sign of cohesion, so without this one a text would gain
by repeating itself. Long texts repeat more than short ones, so each feature is the excess over what
good text of that length has.
"""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from ..arrays import Arrays, Floats, stack_columns
from ..batch import Batch
from ..passage import Passage
from ..settings import RankerSettings
from ..tokens import Tokens
from .base import Constant, FeatureFunction, FeatureGroup

FRAGMENT_LENGTH = 6
"""The length in tokens around which a sentence starts to count as a fragment."""
PAIRS_FOR_A_MATCH = 1000
"""Pairs of content words, one in a sentence and one outside it, among which a match is expected."""
LENGTHS = np.array([2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233])
SAMPLE = 40
"""Texts whose openings show what is usual at each of those lengths."""


class Group(FeatureGroup):
    names = ("repeated phrases", "repeated sentences", "fragments", "stray sentences")
    measures_order = False
    priors: ClassVar = dict(zip(names, (-23.0, -20.0, -6.0, -1.0), strict=True))

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        texts = [passage.parse for passage in passages[:SAMPLE]]
        lengths = LENGTHS[np.quantile([len(text) for text in texts], 0.9) >= LENGTHS]
        usual = []
        for length in lengths:
            openings = [text[:length] for text in texts if len(text) >= length]
            sentences = [sentence for opening in openings for sentence in opening]
            usual.append(_faults(Tokens(sentences, len(openings))).mean(axis=0))
        return {"lengths": lengths, "usual": np.array(usual).T}

    def prepare(self, batch: Batch) -> FeatureFunction:
        length, lengths = np.log(batch.sentences), np.log(self.learned["lengths"])
        usual = [np.interp(length, lengths, fault) for fault in self.learned["usual"]]
        return Constant(np.maximum(_faults(batch.tokens) - usual, 0))


def _faults(tokens: Tokens) -> Floats:
    """By text, the measures of `Group.names`."""
    closest = tokens.stems.cosines(tokens.is_content.astype(float)).max(axis=2)
    content = tokens.pool(np.add, tokens.is_content)
    pairs = content * (content.sum(axis=1, keepdims=True) - content)
    strays = np.where(closest == 0, pairs / (pairs + PAIRS_FOR_A_MATCH), 0)
    shortness = np.exp(-tokens.lengths / FRAGMENT_LENGTH)
    fragments = tokens.by_text(np.where(tokens.unfinished, shortness + 1, shortness))
    distinct = tokens.lemma_bigrams.terms_per_text() / np.bincount(tokens.text)
    means = (values.mean(axis=1) for values in (closest**3, fragments, strays))
    return stack_columns(1 - distinct, *means, ndim=2)
