"""What rankers and generators have in common. Workers, trials and export know nothing more."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from ..errors import invalid

if TYPE_CHECKING:
    from numpy.typing import NDArray

Outcome = dict[str, Any]
"""How a model did on one item, as JSON with no NaN. Its "id" is the item's."""


class Settings(BaseModel):
    """What was asked for, apart from what was learned."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def but(self, **changes: Any) -> Self:
        """A validated copy."""
        return self.model_validate({**dict(self), **changes})

    def changed(self, changes: Mapping[str, Any], within: str = "") -> Self:
        """With what a user asked for. A dotted name, such as grid.salience, reaches inside."""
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
        return self.model_dump(mode="json")


@dataclass(frozen=True)
class State:
    """What was learned, as JSON and numeric arrays: safe to load, and tied to no library."""

    values: Mapping[str, Any]
    arrays: Mapping[str, NDArray[Any]]


class Model(Protocol):
    """The same items and settings give the same state. What `apply` gives for an item
    depends on no other."""

    @classmethod
    def fit(cls, items: Sequence[Any], settings: Any) -> Self: ...

    @classmethod
    def from_state(cls, state: State, settings: Any) -> Self: ...

    @property
    def settings(self) -> Settings: ...

    @property
    def notes(self) -> Sequence[str]:
        """What the user should hear about the fit, in whole sentences."""

    def state(self) -> State: ...

    def apply(self, items: Sequence[Any]) -> Sequence[Any]: ...

    def measure(self, items: Sequence[Any]) -> list[Outcome]: ...
