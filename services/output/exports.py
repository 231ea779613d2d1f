"""Parsed documents in other tools' formats: CoNLL-U, and SVMrank's. They stream."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from ..coherence.grid import build_grid
from ..coherence.orders import shuffles
from ..coherence.settings import GridSettings
from ..coherence.transitions import transition_features, transition_names
from ..parsing import conllu
from ..parsing.parse import Parse, Text
from .formats import as_text, inert

ORIGINAL, SHUFFLED = 2, 1

Query = Iterable[tuple[float, Parse, str]]
"""Texts that compete, each with its target and a remark."""


class FeatureExtractor(NamedTuple):
    names: Sequence[str]
    of: Callable[[Parse], Sequence[float]]
    """Empty for a text that cannot be described."""

    @classmethod
    def of_grids(cls, settings: GridSettings) -> FeatureExtractor:
        def of(parse: Parse) -> Any:
            return transition_features(build_grid(parse, settings), settings)

        return cls(transition_names(settings), of)

    @classmethod
    def of_ranker(cls, ranker: Any) -> FeatureExtractor:
        names = [f"{group}: {feature}" for group, feature, _ in ranker.weights()]
        return cls(names, lambda parse: ranker.score(parse).features)


def as_conllu(text: Text, fields: Mapping[str, Any], source: str | None) -> str:
    """With the group, the rating and the other fields where `potka corpus add` finds them."""
    about = {"group": text.group, "rating": text.rating}
    about |= {f"meta::{name}": value for name, value in fields.items() if "=" not in name}
    comments = (
        " ".join(f"# {name} = {as_text(value)}".split())
        for name, value in about.items()
        if value is not None
    )
    heading, rest = conllu.write(text.id, text.parse, source).split("\n", 1)
    return "\n".join([heading, *comments, rest])


def against_shuffles(texts: Iterable[Text], count: int, seed: int) -> Iterator[Query]:
    """The published training set: a query for each text, in which it beats its other orders."""
    for text in texts:
        first: dict[str, int] = {}
        wording = np.array([first.setdefault(s.text, len(first)) for s in text.parse])
        # Seeded by the id too, so that a text's orders do not depend on its neighbours.
        rng = np.random.default_rng([seed, zlib.crc32(text.id.encode())])
        orders = shuffles(wording, count, rng).tolist() if count else []
        yield [
            (ORIGINAL, text.parse, text.id),
            *(
                (SHUFFLED, [text.parse[n] for n in order], f"{text.id} as {_from_one(order)}")
                for order in orders
            ),
        ]


def by_rating(texts: Iterable[Text]) -> Iterator[Query]:
    """A query for each group. Its texts must come together."""
    for _, rivals in groupby(texts, lambda text: text.group):
        yield ((t.rating, t.parse, t.id) for t in rivals if t.rating is not None)


def as_svmrank(queries: Iterable[Query], features: FeatureExtractor) -> Iterator[str]:
    """Comments that name the features, then a line for each text. Zeros are left out."""
    yield from (f"# {n} {inert(name)}\n" for n, name in enumerate(features.names, 1))
    for qid, rivals in enumerate(queries, 1):
        for target, parse, remark in rivals:
            if len(values := features.of(parse)):
                pairs = (f"{n + 1}:{values[n]:.7g}" for n in np.flatnonzero(values).tolist())
                yield " ".join([f"{target:.12g} qid:{qid}", *pairs, f"# {inert(remark)}\n"])


def _from_one(order: Sequence[int]) -> str:
    return ",".join(str(place + 1) for place in order)
