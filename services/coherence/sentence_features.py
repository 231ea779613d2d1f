"""Hashed features of a whole sentence, for the linear models that classify sentences."""

import numpy as np

from .arrays import Floats
from .hashing import Keys, combine, stack_keys
from .tokens import Tokens

EDGE_WEIGHT = 2.0
"""The weight of the features of a sentence's first three and last two tokens."""


def sentence_features(tokens: Tokens) -> tuple[Keys, Floats]:
    """By token and feature template, a key and its weight."""
    delexicalised, opens = tokens.delexicalised, tokens.from_start < 3
    is_edge = opens | (tokens.to_end < 2)
    edge = np.where(opens, tokens.from_start, np.where(is_edge, 3 + tokens.to_end, 0))
    edge_key, edge_weight = edge.astype(np.uint64), np.where(is_edge, EDGE_WEIGHT, 0)
    weight = (4 / np.sqrt(tokens.lengths))[tokens.sentence]
    templates = [
        (tokens.lemma, weight),
        (tokens.stem, weight),
        (tokens.bigrams(tokens.form), weight),
        (tokens.bigrams(delexicalised), weight / 2),
        (combine(tokens.tag, tokens.ending), weight / 2),
        (combine(tokens.relation, delexicalised), weight / 2),
        (combine(edge_key, tokens.form), edge_weight),
        (combine(edge_key, delexicalised), edge_weight),
        (tokens.length_bin[tokens.sentence], np.where(tokens.from_start, 0, EDGE_WEIGHT)),
    ]
    keys, weights = zip(*templates, strict=True)
    return stack_keys(*keys), np.array(weights).T
