"""Sites, the positions in texts where a phrase could stand: their strata, and samples of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..matrices import Flags

Indices = NDArray[np.intp]
Floats32 = NDArray[np.float32]


class Stratum(NamedTuple):
    """A group of sites that are compared with one another."""

    slots: frozenset[str] = frozenset()
    """The slots of their clauses. With none, only conditions on rows are compared within it."""
    kind: object = None
    is_compared: bool = True
    """False for clauses with a time and no other value, which may all be about the same event."""


ANY = Stratum()
"""The stratum that has each text once, at any row."""


@dataclass(frozen=True, eq=False)
class SiteSample:
    """Some sites, each as a run of weighted observations."""

    observations: Indices
    weights: Floats32
    owners: Indices
    """For each observation, the index of its site in the sample."""
    strata: Indices
    """The stratum of each site."""

    def shares(self, truth: Flags) -> Floats32:
        """By site and condition, the probability that it holds, from its truth by observation."""
        if len(self.strata) == len(self.observations):
            return truth.astype(np.float32)
        return np.asarray(self._by_owner @ truth.astype(np.float32))

    def by_stratum(self, truth: Flags, strata: int) -> Floats32:
        """By stratum and condition, the weighted number of observations in which it holds."""
        sums = np.zeros((strata, truth.shape[1]), dtype=np.float32)
        sums[: self._by_stratum.shape[0]] = self._by_stratum @ truth.astype(np.float32)
        return sums

    def where(self, holds: Flags, normalised: bool = True) -> SiteSample:
        """The sample of the observations in which a condition holds, without sites that have
        none."""
        kept = holds[self.observations]
        is_kept = np.bincount(self.owners[kept], minlength=len(self.strata)) > 0
        owners = is_kept.cumsum()[self.owners[kept]] - 1
        weights = self.weights[kept]
        if normalised:
            weights = (weights / np.bincount(owners, weights)[owners]).astype(np.float32)
        return SiteSample(self.observations[kept], weights, owners, self.strata[is_kept])

    @cached_property
    def _by_owner(self) -> csr_array:
        return self._summing(self.owners)

    @cached_property
    def _by_stratum(self) -> csr_array:
        return self._summing(self.strata[self.owners])

    def _summing(self, groups: Indices) -> csr_array:
        """The matrix that gives each group's weighted sum over its observations."""
        order, starts = groups.argsort(kind="stable"), np.append(0, np.bincount(groups).cumsum())
        return csr_array((self.weights[order], order, starts), (len(starts) - 1, len(groups)))
