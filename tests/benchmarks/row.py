"""One line of the benchmark's table."""

from typing import NamedTuple


class Row(NamedTuple):
    """The times of Potka and of a peer on the same work."""

    work: str
    peer: str
    seconds: float
    peer_seconds: float
    agreement: str
    """How the results compare, or that they were not compared."""

    @property
    def ratio(self):
        return self.peer_seconds / self.seconds
