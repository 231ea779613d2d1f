"""The odds from which each kind of fault is reported, set so that few good texts raise an alarm."""

import numpy as np

from ..arrays import Floats
from .kinds import ALARM_SHARES, KINDS, OUT_OF_PLACE, REPEATS, UNRELATED

TAIL = 0.25
"""The share of the texts to whose highest odds an exponential tail is fitted. A quantile of a
hundred texts would depend on one or two of them."""
PSEUDO_ALARMS = 3
"""A pseudo-count of alarms, since thresholds that are fitted to these texts do worse on others."""
LOWEST = -2.5
"""Log odds below which nothing is reported, however clean the good texts are."""
HIGHEST = np.array([{REPEATS: 0, UNRELATED: 0, OUT_OF_PLACE: 0.5}.get(kind, 2) for kind in KINDS])
"""Log odds above which a fault is always reported. It is lower for repeats, which good texts really
have, and for the kinds whose share of the alarms is too small to set a threshold by."""
MULTIPLES = np.geomspace(0.3, 3, 25)
"""The multiples of each kind's share that are tried."""


def thresholds(maxima: Floats, alarms: float) -> Floats:
    """The threshold of each kind, given each held-out good text's highest log odds of it.

    What one kind leaves of its share of the alarms goes to the others.
    """
    highest = -np.sort(-maxima, axis=0)
    count = max(int(TAIL * len(maxima)), 1)
    start = highest[min(count, len(maxima) - 1)]
    scale = np.median(highest[:count] - start, axis=0) / np.log(2)
    rates = alarms * MULTIPLES[:, None] * np.array([*ALARM_SHARES.values()])
    tried = np.clip(start + scale * np.log(TAIL / rates), LOWEST, HIGHEST)
    raised = ((maxima > tried[:, None]).any(axis=2).sum(axis=1) + PSEUDO_ALARMS) / len(maxima)
    chosen: Floats = tried[max(np.count_nonzero(raised <= alarms) - 1, 0)]
    return chosen
