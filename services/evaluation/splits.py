"""Split a collection in two, keeping each group on one side."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from ..errors import InputError
from .trials import Member, shuffled


def split(
    members: Sequence[Member], share: float, seed: int, matched: bool
) -> tuple[list[Member], list[Member]]:
    """A random share of the units, and the rest, with the members in their given order.

    If `matched`, the split is stratified by length.
    """
    if not 0 < share < 1:
        raise InputError(f"A split's share must lie between 0 and 1, and {share} does not.")
    lengths = defaultdict(list)
    for member in shuffled(members, seed):
        lengths[member.unit].append(member.length)
    if len(lengths) < 2:
        raise InputError(f"A split needs at least 2 items or groups, not {len(lengths)}.")
    units = list(lengths)
    count = min(max(round(share * len(units)), 1), len(units) - 1)
    if matched:
        # One unit is drawn from each of `count` strata: the first in the random order.
        by_length = sorted(range(len(units)), key=lambda index: fmean(lengths[units[index]]))
        edges = [band * len(units) // count for band in range(count + 1)]
        taken = {units[min(by_length[edges[band] : edges[band + 1]])] for band in range(count)}
    else:
        taken = set(units[:count])
    return [m for m in members if m.unit in taken], [m for m in members if m.unit not in taken]
