"""What every report shares: the model's facts, and a page that needs nothing outside itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..output.formats import inert


@dataclass(frozen=True)
class ModelInfo:
    name: str
    """With its version, as in editor@3."""
    kind: str
    facts: Mapping[str, str]
    notes: Sequence[str]
    caveat: str = ""
    """Stands above everything else."""


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_as_shown,
    )
    templates.filters["count"] = "{:,}".format
    templates.filters["number"] = number
    return templates


def number(value: float, places: int | None = None) -> str:
    """With that many decimals, or else as many digits as a measurement is likely to have."""
    written = f"{value:.{places}f}" if places is not None else f"{float(f'{value:.6g}'):.12g}"
    return written.replace("-", "−", 1) if float(written) < 0 else written.lstrip("-")


def share(value: float, low: float, high: float) -> float:
    """Where a value lies between two others, in percent."""
    return 100 * (value - low) / (high - low) if high > low else 50.0


def _as_shown(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 2)
    # Autoescaping leaves the marks that would turn the rest of a line around. Markup is ours.
    return inert(value, keep="\n\t") if type(value) is str else value
