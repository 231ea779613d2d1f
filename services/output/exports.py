"""Stream parsed documents in other tools' formats: CoNLL-U and SVMrank."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from ..coherence.arrays import Floats
from ..coherence.batch import map_batches, with_results
from ..coherence.grid import build_grids
from ..coherence.orders import shuffles
from ..coherence.settings import GridSettings
from ..coherence.transitions import transition_features, transition_names
from ..parsing import conllu
from ..parsing.parse import Parse, ParsedText
from .formats import as_text, inert

ORIGINAL, SHUFFLED = 2, 1

Query = Iterable[tuple[float, Parse, str]]
"""An SVMrank query: texts that compete, each with its target value and a comment."""


class FeatureExtractor(NamedTuple):
    """The names of some features, and the function that computes them."""

    names: Sequence[str]
    of: Callable[[Sequence[Parse]], Sequence[Floats]]
    """The features of each text. They are empty for one that cannot be described."""

    @classmethod
    def of_grids(cls, settings: GridSettings) -> FeatureExtractor:
        """The transition probabilities of an entity grid."""

        def of_batch(parses: Sequence[Parse]) -> Floats:
            return transition_features(build_grids(parses, settings), settings)

        return cls(transition_names(settings), lambda parses: map_batches(of_batch, parses))

    @classmethod
    def of_ranker(cls, ranker: Any) -> FeatureExtractor:
        """The features of a trained ranker."""
        names = [f"{group}: {feature}" for group, feature, _ in ranker.weights()]
        return cls(names, lambda parses: [score.features for score in ranker.score_all(parses)])


def as_conllu(text: ParsedText, fields: Mapping[str, Any], source: str | None) -> str:
    """A document as CoNLL-U, with its group, rating and fields in comments that Potka reads."""
    metadata = {"group": text.group, "rating": text.rating}
    metadata |= {f"meta::{name}": value for name, value in fields.items() if "=" not in name}
    comments = (
        " ".join(f"# {name} = {as_text(value)}".split())
        for name, value in metadata.items()
        if value is not None
    )
    heading, rest = conllu.write(text.id, text.parse, source).split("\n", 1)
    return "\n".join([heading, *comments, rest])


def against_shuffles(texts: Iterable[ParsedText], count: int, seed: int) -> Iterator[Query]:
    """A query for each text, in which the original ranks above `count` shuffles of it."""
    for text in texts:
        first: dict[str, int] = {}
        sentence_ids = np.array([first.setdefault(s.text, len(first)) for s in text.parse])
        # The seed includes the id, so that a text's shuffles do not depend on other texts.
        rng = np.random.default_rng([seed, zlib.crc32(text.id.encode())])
        orders = shuffles(sentence_ids, count, rng).tolist() if count else []
        yield [
            (ORIGINAL, text.parse, text.id),
            *(
                (SHUFFLED, [text.parse[n] for n in order], f"{text.id} as {_from_one(order)}")
                for order in orders
            ),
        ]


def by_rating(texts: Iterable[ParsedText]) -> Iterator[Query]:
    """A query for each group, with ratings as targets. A group's texts must be adjacent."""
    for _, competing in groupby(texts, lambda text: text.group):
        yield ((t.rating, t.parse, t.id) for t in competing if t.rating is not None)


def as_svmrank(queries: Iterable[Query], features: FeatureExtractor) -> Iterator[str]:
    """Yield comments that name the features, and then a line for each text, without zeros."""
    yield from (f"# {n} {inert(name)}\n" for n, name in enumerate(features.names, 1))
    lines = (
        (qid, target, comment, parse)
        for qid, query in enumerate(queries, 1)
        for target, parse, comment in query
    )
    for (qid, target, comment, _), values in with_results(features.of, lines):
        if len(values):
            pairs = (f"{n + 1}:{values[n]:.7g}" for n in np.flatnonzero(values).tolist())
            yield " ".join([f"{target:.12g} qid:{qid}", *pairs, f"# {inert(comment)}\n"])


def _from_one(order: Sequence[int]) -> str:
    return ",".join(str(index + 1) for index in order)
