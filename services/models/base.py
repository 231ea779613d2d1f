"""The interface that rankers and generators share, which is all that workers and trials use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from ..errors import invalid

if TYPE_CHECKING:
    from numpy.typing import NDArray

Outcome = dict[str, Any]
"""How a model did on one test item, as JSON with no NaN. The key "id" holds the item's id."""


class Settings(BaseModel):
    """The base of all frozen settings: what a user chose, as opposed to what was learned."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def but(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return self.model_validate({**dict(self), **changes})

    def changed(self, changes: Mapping[str, Any], within: str = "") -> Self:
        """A copy with a user's changes. A dotted name, such as grid.salience, sets an inner field.

        A name may start with `within` and a dot. Raises InputError for an invalid name or value.
        """
        values = self.plain()
        for path, value in changes.items():
            outer, dot, inner = path.removeprefix(f"{within}.").partition(".")
            if dot and isinstance(values.get(outer), dict):
                values[outer][inner] = value
            else:
                values[outer + dot + inner] = value
        try:
            return self.model_validate(values)
        except ValidationError as error:
            raise invalid(error, "In the settings, which `potka settings` lists") from None

    def plain(self) -> dict[str, Any]:
        """The settings as JSON values."""
        return self.model_dump(mode="json")


@dataclass(frozen=True)
class State:
    """What a model learned, as JSON and numeric arrays, which are safe to load."""

    values: Mapping[str, Any]
    arrays: Mapping[str, NDArray[Any]]


class Model(Protocol):
    """A ranker or a generator.

    Fitting is deterministic, and the result of `apply` for an item does not depend on its batch.
    """

    @classmethod
    def fit(cls, items: Sequence[Any], settings: Any) -> Self: ...

    @classmethod
    def from_state(cls, state: State, settings: Any) -> Self: ...

    @property
    def settings(self) -> Settings: ...

    @property
    def notes(self) -> Sequence[str]:
        """Remarks on the fit for the user, in whole sentences."""

    def state(self) -> State: ...

    def apply(self, items: Sequence[Any]) -> Sequence[Any]: ...

    def measure(self, items: Sequence[Any]) -> list[Outcome]: ...
