"""A rulebook compiled for decoding: its templates by topic, and the options of each choice."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise, product
from math import log
from typing import Any

import numpy as np

from ..alignment.aligner import Aligner
from ..columns.types import AnyType
from ..matrices import Flags
from ..patterns import Pattern, Topic
from ..rulebook import Rulebook
from .choice_model import FeatureNames, OptionSet
from .features import value_features
from .fillers import Fillers

RARE_PENALTY = 1.5
"""What a template's logit loses for each of its trigrams that was seen only once."""
BARE_PENALTY = 5
"""What it loses if it lists a record's cells with no word between them."""


class CompiledRulebook:
    """Indexes of a rulebook, and caches of what does not depend on the whole series."""

    def __init__(self, rulebook: Rulebook, aligner: Aligner) -> None:
        self.rulebook, self.aligner = rulebook, aligner
        self.language = aligner.language
        self.patterns: dict[Topic, list[Pattern]] = defaultdict(list)
        for template in rulebook.templates:
            pattern = Pattern(template, aligner)
            self.patterns[pattern.topic].append(pattern)
        self.topics = list(self.patterns)
        self.house = [Pattern(template, aligner) for template in rulebook.house]
        self._trigrams: Counter[tuple[str, ...]] = Counter()
        for pattern in (pattern for group in self.patterns.values() for pattern in group):
            self._trigrams.update(dict.fromkeys(pattern.trigrams, pattern.template.count))
        self.templates = {topic: self._template_options(topic) for topic in self.topics}
        self.step_options = self._step_options()
        """The options of a step: each topic, and last the end of the text."""
        self.keys = sorted({key for topic in self.topics for key in topic.keys})
        self.has_key = self._indicators([topic.keys for topic in self.topics])
        self.has_again = self._indicators([topic.again for topic in self.topics])
        self.restated = {key for topic in self.topics for key in topic.again}
        """The keys that some topic takes up a second time."""
        self.precedes = _flags(pair in rulebook.order for pair in product(self.keys, repeat=2))
        self.precedes = self.precedes.reshape(len(self.keys), len(self.keys))
        self.varies = _flags(not aligner.type_of_key(key).attribute for key in self.keys)
        self.opens = _flags(topic.opens for topic in self.topics)
        self.by_row = _flags(topic.by_row for topic in self.topics)
        self.in_order = _flags(topic.in_order for topic in self.topics)
        followed = {
            aligner.type_of(obligation.fact).key
            for obligation in rulebook.obligations
            if obligation.in_order
        }
        topics = self.topics if 2 * len(followed) > len(self.keys) else []
        self.chained = {
            pair for topic in topics for pair in product(followed & {*topic.keys}, repeat=2)
        }
        """The pairs of columns whose changes are told together, if most of a text does that."""
        self.fillers = Fillers(rulebook, aligner)
        # These do not depend on the series' values, or only on one of them, so series share them.
        self.allowed_topics = lru_cache(1 << 12)(self._allowed_topics)
        self.allowed_rows = lru_cache(1 << 12)(self._allowed_rows)
        self.topics_with = lru_cache(1 << 12)(self._topics_with)
        self.value_features = lru_cache(1 << 14)(self._value_features)
        self.followers = cache(self._followers)
        self.feature_types = cache(self._feature_types)

    def _allowed_topics(
        self, said: frozenset[str], repeatable: frozenset[str], orderly: bool
    ) -> Flags:
        """For each topic, whether it may follow a text that has stated these keys."""
        is_said = _flags(key in said for key in self.keys)
        is_taken = is_said & _flags(key not in repeatable for key in self.keys)
        allowed = ~(self.has_again @ ~is_said) & ~((self.has_key & ~self.has_again) @ is_taken)
        if orderly:
            is_too_late = (self.precedes @ is_said) & ~is_said
            allowed &= ~(self.has_key @ is_too_late)
        return np.append(allowed, True)

    def _allowed_rows(
        self, row_count: int, said: tuple[tuple[str, int], ...], last_row: int | None, closes: bool
    ) -> Flags:
        """By row and topic, whether a clause could come next in time and in its sentence."""
        last_rows = dict(said)
        rows = np.array([last_rows.get(key, -1) for key in self.keys], dtype=int)
        latest = np.where(self.has_again & self.varies, rows, -1).max(axis=1, initial=-1)
        earliest = np.maximum(latest + 1, np.where(self.opens, 0, last_row or 0))
        each = np.arange(row_count)[:, None]
        at_row = np.where(self.in_order, each >= earliest, each != latest)
        allowed = np.zeros((row_count, len(self.topics) + 1), dtype=bool)
        allowed[:, :-1] = np.where(self.by_row, at_row, each == 0)
        allowed[:, :-1] &= np.where(self.opens, closes, last_row is not None)
        allowed[-1, -1] = closes and last_row is not None
        return allowed

    def _topics_with(self, keys: frozenset[str]) -> Flags:
        """For each topic, whether it has any of the keys."""
        return np.asarray(self.has_key @ _flags(key in keys for key in self.keys))

    def _followers(self, topic: Topic, joint: str | None) -> list[tuple[int, Pattern]]:
        """The topic's templates, with their indices, that may follow a clause that ends so."""
        leads = self.rulebook.joints.get(joint or "", ())
        patterns = enumerate(self.patterns[topic])
        return [(n, pattern) for n, pattern in patterns if joint is None or pattern.lead in leads]

    def _feature_types(self, columns: int) -> list[AnyType]:
        """The types, among those of the table's columns, that may affect a choice."""
        types = self.aligner.types[:columns]
        return [t for t in types if t.key in self.keys or t.attribute or t.kind == "clock"]

    def _value_features(self, expression: str, value: Any, prefix: str) -> FeatureNames:
        return value_features(self.aligner.type_of(expression), value, prefix)

    def _indicators(self, keys: Sequence[Collection[str]]) -> Flags:
        """By topic and key, whether the key is in the topic's collection."""
        indicators = _flags(key in topic_keys for topic_keys in keys for key in self.keys)
        return indicators.reshape(len(self.topics), len(self.keys))

    def _step_options(self) -> OptionSet:
        totals = [float(np.exp(self.templates[topic].priors).sum()) for topic in self.topics]
        features = [
            [
                str(topic),
                *(f"{key} {key in topic.again} {topic.opens}" for key in topic.keys),
                f"{len(topic.keys)} keys",
            ]
            for topic in self.topics
        ]
        return OptionSet("step", np.log([*totals, sum(totals) / 2 or 1]), [*features, ["end"]])

    def _template_options(self, topic: Topic) -> OptionSet:
        priors, features = [], []
        for pattern in self.patterns[topic]:
            rare = sum(self._trigrams[trigram] <= 1 for trigram in pattern.trigrams)
            is_bare = len(pattern.slots) > 2 and not any(map(str.isalpha, pattern.symbols))
            priors.append(
                log(pattern.template.count)
                - RARE_PENALTY * rare
                - (BARE_PENALTY if is_bare and not pattern.by_row else 0)
            )
            words = pattern.symbols
            features.append([" ".join(words), *words, *map(" ".join, pairwise(words))])
        return OptionSet("template", np.array(priors), features)


def _flags(truths: Iterable[bool]) -> Flags:
    return np.fromiter(truths, dtype=np.bool_)
