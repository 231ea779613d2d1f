"""Potka ranks texts by coherence and writes text from data."""

from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"
__all__ = [
    "Finding",
    "Generator",
    "InputError",
    "PotkaError",
    "Ranker",
    "Score",
    "SetupError",
    "Text",
    "load",
]

if TYPE_CHECKING:
    from .services.api import Generator, Ranker, Score, Text, load
    from .services.errors import InputError, PotkaError, SetupError
    from .services.findings import Finding
else:

    def __getattr__(name: str) -> Any:
        # On first use, so that importing the package costs a command nothing.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .services import api, errors

        return getattr(errors if name.endswith("Error") else api, name)
