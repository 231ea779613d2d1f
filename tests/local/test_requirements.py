"""The bounds in pyproject.toml let in no release that is known to fail."""

import tomllib
from importlib.metadata import requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]


def bounds(name, requirements=PROJECT["dependencies"]):
    (found,) = (r for r in map(Requirement, requirements) if r.name == name)
    return found.specifier


@pytest.mark.parametrize(
    ("name", "release"), [("typer", "0.18.0"), ("py-rattler", "0.25.0"), ("sentencex", "1.0.0")]
)
def test_a_release_that_fails_is_kept_out(name, release):
    assert release not in bounds(name)


def test_redis_stays_within_what_kombu_supports():
    assert bounds("redis").is_subset(bounds("redis", requires("kombu")))
