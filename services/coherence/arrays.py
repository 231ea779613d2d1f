"""Names for the arrays that the coherence modules pass around."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]

Order = Ints
"""The sentence that stands at each place."""

Orders = Ints
"""An order in each row."""

Arrays = Mapping[str, NDArray[Any]]
"""What a part of a model has learned."""


def blocks(rows: int, size: int = 10_000) -> list[slice]:
    """For work whose temporary arrays would be too large if it took all the rows at once."""
    return [slice(start, start + size) for start in range(0, rows, size)]


def by_owner(arrays: Arrays) -> defaultdict[str, dict[str, NDArray[Any]]]:
    """Arrays that are named OWNER.NAME, as each owner's own."""
    owners: defaultdict[str, dict[str, NDArray[Any]]] = defaultdict(dict)
    for key, array in arrays.items():
        owner, _, name = key.partition(".")
        owners[owner][name] = array
    return owners
