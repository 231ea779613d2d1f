"""A linear model of whether one sentence directly follows another.

Its features pair an attribute of each sentence: the opening, the close, the length, the main verb
or the quotation marks.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Arrays
from ..batch import Batch
from ..hashing import Keys, combine, stack_keys
from ..passage import Passage
from ..settings import RankerSettings
from ..sparse_models import fit_ridge_table
from ..tokens import Tokens
from .base import FeatureFunction, FeatureGroup, Pairwise

PENALTY = 200.0
WINDOW = 6
"""The negative examples are the other pairs that are at most this many sentences apart."""

TEMPLATES = [
    ("opening", "opening"),
    ("two opening", "two opening"),
    ("first word", "first word"),
    ("close", "opening"),
    ("close", "close"),
    ("length", "length"),
    ("length", "opening"),
    ("verb", "verb"),
    ("verb", "opening"),
    ("inflection", "inflection"),
    ("quotes", "quotes"),
    ("quotes", "opening"),
    ("opening", "quotes"),
]
"""An attribute of the earlier sentence, and one of the later."""
WITH_OVERLAP = ("opening", "two opening", "length", "quotes")
"""Attributes of the later sentence that are paired with the number of words that the two share."""


class Group(FeatureGroup):
    names = ("joins the next",)

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        keys, targets = [], []
        for passage in passages:
            distances = passage.positions - passage.positions[:, None]
            is_used = (abs(distances) <= WINDOW) & (distances != 0)
            follows = distances[is_used] == 1
            keys.append(_pair_keys(passage.tokens)[0][is_used])
            targets.append(follows - follows.mean())
        table = fit_ridge_table(np.concatenate(keys), np.concatenate(targets), PENALTY, least=4)
        return table.named("cues")

    def prepare(self, batch: Batch) -> FeatureFunction:
        keys = _pair_keys(batch.tokens)
        scores = self.tables["cues"].sum_rows(keys.reshape(-1, keys.shape[3]))
        return Pairwise([scores.reshape(keys.shape[:3])])


def _pair_keys(tokens: Tokens) -> Keys:
    """By text, earlier sentence, later sentence and template."""
    attributes = _attributes(tokens)
    earlier, later, with_overlap = (
        tokens.by_text(stack_keys(*(attributes[name] for name in names)))
        for names in (*zip(*TEMPLATES, strict=True), WITH_OVERLAP)
    )
    stems = tokens.content_stems
    present, opens = np.ones(len(stems.token)), tokens.from_start[stems.token] < 4
    shared = np.minimum(stems.products(present, present), 3).astype(np.uint64)
    opens_with_shared = np.sign(stems.products(present, opens)).astype(np.uint64)
    return np.concatenate(
        [
            combine(earlier[:, :, None], later[:, None]),
            combine(with_overlap[:, None], shared[..., None]),
            combine(opens_with_shared, tokens.by_text(attributes["opening"])[:, None])[..., None],
        ],
        axis=3,
    )


def _attributes(tokens: Tokens) -> dict[str, Keys]:
    """By name, a key for each sentence."""
    delexicalised, starts = tokens.delexicalised, tokens.starts
    index = np.arange(len(tokens))
    # With no tree every token is a root, and the first is used. With a cycle, the text's last is.
    last = tokens.by_text(tokens.ends)[tokens.text, -1]
    root = np.minimum.reduceat(np.where(tokens.head == index, index, last), starts)
    return {
        "opening": delexicalised[starts],
        "two opening": combine(delexicalised[starts], tokens.after(delexicalised)[starts]),
        "first word": tokens.form[starts],
        "close": tokens.bigrams(delexicalised)[tokens.ends],
        "length": tokens.length_bin,
        "verb": tokens.lemma[root],
        "inflection": combine(tokens.tag[root], tokens.ending[root]),
        "quotes": np.minimum(np.add.reduceat(tokens.is_quote, starts), 3),
    }
