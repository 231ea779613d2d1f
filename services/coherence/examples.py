"""The texts that a ranker learns from, in groups that cross-validation keeps together."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from ..errors import InputError
from ..models.near_duplicates import near_duplicate_clusters
from ..parsing.parse import ParsedText
from .passage import Passage, split_long, unscorable_reason
from .settings import RankerSettings

TextGroup = list[Passage]
"""Texts that stay in one fold."""

FEWEST_TEXTS = 2
LARGEST_GROUP = 20
"""The most rated texts that are compared with each other."""


def good_texts(texts: Sequence[ParsedText], settings: RankerSettings) -> list[TextGroup]:
    """A group for each text that has two different sentences, in a random order."""
    groups = [[passage] for passage, _ in _shuffled(texts, settings) if passage.sentence_ids.any()]
    if len(groups) < FEWEST_TEXTS:
        raise InputError(
            f"A ranker needs at least {FEWEST_TEXTS} documents with two or more different "
            f"sentences, and there are {len(groups)}. Add longer documents, or check that "
            "their sentences are split as you expect."
        )
    return groups


def group_near_duplicates(groups: Sequence[TextGroup]) -> list[TextGroup]:
    """The texts regrouped so that near-duplicates are held out together, and cannot leak."""
    passages = [passage for group in groups for passage in group]
    texts = [" ".join(sentence.text for sentence in passage.parse) for passage in passages]
    joined = defaultdict(list)
    for passage, cluster in zip(passages, near_duplicate_clusters(texts), strict=True):
        joined[cluster].append(passage)
    return list(joined.values())


def rated_groups(texts: Sequence[ParsedText], settings: RankerSettings) -> list[TextGroup]:
    """Groups of rated texts that compete, each with its `centred_rating` set."""
    by_name = defaultdict(list)
    for passage, text in _shuffled(texts, settings):
        if text.rating is not None:
            by_name[text.group].append((text.rating, passage))
    groups = []
    for rated in by_name.values():
        rated.sort(key=lambda pair: pair[0])
        # A group is split if it is large, or if there would be too few groups for the folds.
        parts = max(
            -(-len(rated) // LARGEST_GROUP), min(settings.folds // len(by_name), len(rated) // 4)
        )
        for group in (rated[part::parts] for part in range(parts)):
            mean = fmean(rating for rating, _ in group)
            for rating, passage in group:
                passage.centred_rating = rating - mean
            if group[0][0] != group[-1][0]:
                groups.append([passage for _, passage in group])
    if not groups:
        count = sum(map(len, by_name.values()))
        raise InputError(
            "To learn from ratings, some documents of one group must differ in `rating`. "
            f"{count:,} documents of two or more sentences have a rating, "
            "and none differs from a rival's. Add ratings, or train without them."
        )
    return groups


def _shuffled(
    texts: Sequence[ParsedText], settings: RankerSettings
) -> list[tuple[Passage, ParsedText]]:
    """The texts that can be scored, shuffled by hash so that the input order does not matter."""

    def sort_key(example: tuple[Passage, ParsedText]) -> tuple[bytes, str]:
        passage, text = example
        return hashlib.sha256(b"%d " % settings.seed + passage.digest).digest(), text.id

    usable = [text for text in texts if not unscorable_reason(text.parse, settings.grid)]
    if texts and not usable:
        raise InputError(
            f"None of the {len(texts):,} documents can be learned from. "
            f"Of {texts[0].id!r}: {unscorable_reason(texts[0].parse, settings.grid)}"
        )
    return sorted(((Passage(split_long(t.parse)[0]), t) for t in usable), key=sort_key)
