"""Faults that no reordering would mend: repetition, fragments, and foreign sentences.

Shared words are a sign of cohesion to every other group, so without this one a text would gain by
saying the same thing again. Any long text repeats itself more than a short one, so a fault is
what a measure has over the usual for good text of that length.
"""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from ..arrays import Arrays, Floats
from ..passage import Passage
from ..settings import RankerSettings
from ..terms import Constants, FeatureGroup, Terms
from ..tokens import Tokens

FRAGMENT = 6
"""Tokens around which a sentence starts to look like a piece of one."""
STRAY = 1000
"""Pairs of words, its own and the others', around which a sentence should find one match."""
LENGTHS = np.array([2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233])
SAMPLE = 40
"""Texts whose openings show what is usual at each of those lengths."""


class Group(FeatureGroup):
    names = ("repeated phrases", "repeated sentences", "fragments", "stray sentences")
    relative = False
    priors: ClassVar = dict(zip(names, (-23.0, -20.0, -6.0, -1.0), strict=True))

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        texts = [[p.sentences[at] for at in p.order] for p in passages[:SAMPLE]]
        lengths = LENGTHS[np.quantile([len(text) for text in texts], 0.9) >= LENGTHS]
        usual = [
            np.mean([_faults(Tokens(text[:length])) for text in texts if len(text) >= length], 0)
            for length in lengths
        ]
        return {"lengths": lengths, "usual": np.array(usual).T}

    def terms(self, passage: Passage) -> Terms:
        length, lengths = np.log(len(passage)), np.log(self.learned["lengths"])
        usual = [np.interp(length, lengths, fault) for fault in self.learned["usual"]]
        return Constants(np.maximum(_faults(passage.tokens) - usual, 0).tolist())


def _faults(tokens: Tokens) -> Floats:
    phrases = tokens.with_previous(tokens.lemma)
    [words] = tokens.bags(tokens.stem, tokens.is_content * 1.0)
    alike = words @ words.T
    np.fill_diagonal(alike, 0)
    closest, content = alike.max(axis=1), tokens.by_sentence(tokens.is_content * 1)
    chances = content * (content.sum() - content)
    strays = (closest == 0) * chances / (chances + STRAY)
    fragments = np.exp(-tokens.lengths / FRAGMENT) + tokens.unfinished
    by_sentence = [closest**3, fragments, strays]
    return np.array([1 - len(np.unique(phrases)) / len(phrases), *np.mean(by_sentence, axis=1)])
