"""Rendering of the HTML templates, and the formatting that all pages share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..output.formats import inert


@dataclass(frozen=True)
class ModelInfo:
    """The facts about a model that head its report."""

    name: str
    """The model's name with its version, as in editor@3."""
    kind: str
    facts: Mapping[str, str]
    notes: Sequence[str]
    caveat: str = ""
    """A warning to show at the top of the page."""


def render(template: str, **values: Any) -> str:
    """Render one of this package's templates."""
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


def number(value: float, decimals: int | None = None) -> str:
    """Format a number with so many decimals, or else with up to six significant digits."""
    written = f"{value:.{decimals}f}" if decimals is not None else f"{float(f'{value:.6g}'):.12g}"
    return written.replace("-", "−", 1) if float(written) < 0 else written.lstrip("-")


def share(value: float, low: float, high: float) -> float:
    """The position of a value between `low` and `high`, in percent."""
    return 100 * (value - low) / (high - low) if high > low else 50.0


def _as_shown(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 2)
    # Autoescaping keeps bidirectional controls, which could reverse a line. `Markup` is trusted.
    return inert(value, keep="\n\t") if type(value) is str else value
