"""Potka ranks texts by coherence and writes text from data."""

# Lazily, so that importing the package costs a command nothing.
lazy from .services.api import Generator, Ranker, Score, Text, load, read
lazy from .services.errors import InputError, PotkaError, SetupError
lazy from .services.models.findings import Finding
lazy from .services.readers.items import Document

__version__ = "0.2.0"
__all__ = [
    "Document",
    "Finding",
    "Generator",
    "InputError",
    "PotkaError",
    "Ranker",
    "Score",
    "SetupError",
    "Text",
    "load",
    "read",
]
