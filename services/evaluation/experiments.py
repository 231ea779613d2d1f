"""The published experiments on the entity grid (Šlosel 2015), as lists of trials on any corpus."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from statistics import fmean

from ..coherence.settings import NO_LINKS, RankerSettings, Test, baselines
from ..errors import InputError
from .splits import split
from .trials import Member, Trial, shuffled

Corpora = Mapping[str, Sequence[Member]]
Members = list[Member]

SIZE = 100
"""The number of training documents, and of test documents, if the corpus has enough."""
CURVE_STEPS = 10
TESTS: tuple[Test, ...] = ("shuffle", "first pinned", "swap")


def base(corpora: Corpora, settings: RankerSettings) -> list[Trial]:
    """The model, and a control with no links between sentences, which shows how easy
    shuffles are.
    """
    train, test = _train_and_test(corpora, settings)
    control = baselines(settings)["no links"]
    return [_trial("base", settings, train, test), _trial("no links", control, train, test)]


def length(corpora: Corpora, settings: RankerSettings) -> list[Trial]:
    """Train on shorter or on longer documents, and test on each."""
    train, test = map(_shorter_and_longer, _train_and_test(corpora, settings))
    return _crossed(train, {**test, "all": [*test["shorter"], *test["longer"]]}, settings)


def domain(corpora: Corpora, settings: RankerSettings) -> list[Trial]:
    """Train on each corpus and on a mix of them, and test on each."""
    if len(corpora) < 2:
        raise InputError("The domain experiment compares corpora: name two or more.")
    parts = {name: _train_and_test({name: members}, settings) for name, members in corpora.items()}
    test = {name: part for name, (_, part) in parts.items()}
    # The corpora may overlap, so every test document is removed from all training sets.
    tested = {member.key for part in test.values() for member in part}
    train = {name: [m for m in part if m.key not in tested] for name, (part, _) in parts.items()}
    # The mix takes an equal share of each, so that it is no larger than they are.
    mix = [member for part in train.values() for member in _first(part, len(part) // len(train))]
    return _crossed({**train, " + ".join(train): list(dict.fromkeys(mix))}, test, settings)


def ablation(corpora: Corpora, settings: RankerSettings) -> list[Trial]:
    """Six variants of the grid, and then the model without each of its feature groups."""
    train, test = _train_and_test(corpora, settings)
    grid = settings.grid
    systems = {}
    for grouping, roles, salience in product((True, False), repeat=3):
        if salience and not grouping:
            continue
        switches = {"grouping": grouping, "roles": roles, "salience": salience}
        off = {name: getattr(NO_LINKS, name) for name, on in switches.items() if not on}
        label = " ".join(f"{name}{'+' if on else '-'}" for name, on in switches.items())
        systems[label] = settings.but(grid=grid.model_copy(update=off))
    if len(settings.active_groups) > 1:
        for group in settings.active_groups:
            systems[f"without {group}"] = settings.but(without=(*settings.without, group))
    return [_trial(system, changed, train, test) for system, changed in systems.items()]


def learning_curve(corpora: Corpora, settings: RankerSettings) -> list[Trial]:
    """Train on growing parts of the training set."""
    train, test = _train_and_test(corpora, settings)
    sizes = (max(len(train) * step // CURVE_STEPS, 2) for step in range(1, CURVE_STEPS + 1))
    parts = {len(part): part for part in (_first(train, size) for size in sizes)}
    return [_trial(f"{size} documents", settings, part, test) for size, part in parts.items()]


def error_analysis(corpora: Corpora, settings: RankerSettings) -> list[Trial]:
    """The base trial, with counts of the transitions in the orders that it gets right and wrong."""
    train, test = _train_and_test(corpora, settings)
    return [_trial("base", settings, train, test, tests=("shuffle", "transitions"))]


EXPERIMENTS: dict[str, Callable[[Corpora, RankerSettings], list[Trial]]] = {
    "base": base,
    "length": length,
    "domain": domain,
    "ablation": ablation,
    "learning-curve": learning_curve,
    "error-analysis": error_analysis,
}


def _train_and_test(corpora: Corpora, settings: RankerSettings) -> tuple[Members, Members]:
    """Two halves of up to `SIZE` documents, matched in length."""
    if len(corpora) != 1:
        raise InputError(f"This experiment takes one corpus, not {len(corpora)}.")
    [(name, members)] = corpora.items()
    usable = [member for member in shuffled(members, settings.seed) if member.length > 1]
    if (units := len({member.unit for member in usable})) < 8:
        raise InputError(
            "An experiment needs at least 8 documents or groups with two or more sentences, "
            f"and {name} has {units}. Add more documents."
        )
    return split(_first(usable, 2 * SIZE, units=8), 0.5, settings.seed, matched=True)


def _first(members: Members, count: int, units: int = 1) -> Members:
    """The first `count` members, extended to whole units and to at least `units` units."""
    taken = {member.unit for member in members[:count]}
    taken.update(list(dict.fromkeys(member.unit for member in members))[:units])
    return [member for member in members if member.unit in taken]


def _shorter_and_longer(members: Members) -> dict[str, Members]:
    mean = {
        unit: fmean(member.length for member in members if member.unit == unit)
        for unit in {member.unit for member in members}
    }
    ranked = sorted(members, key=lambda member: (mean[member.unit], member.unit))
    shorter = set(list(dict.fromkeys(member.unit for member in ranked))[: len(mean) // 2])
    return {
        "shorter": [member for member in members if member.unit in shorter],
        "longer": [member for member in members if member.unit not in shorter],
    }


def _crossed(
    train: Mapping[str, Members], test: Mapping[str, Members], settings: RankerSettings
) -> list[Trial]:
    """A trial for each pair of a training set and a test set."""
    return [
        _trial(f"train on {source}, test on {target}", settings, train[source], test[target])
        for source, target in product(train, test)
    ]


def _trial(
    system: str,
    settings: RankerSettings,
    train: Members,
    test: Members,
    tests: tuple[Test, ...] = TESTS,
) -> Trial:
    return Trial(system, settings.but(tests=tests), [m.key for m in train], [m.key for m in test])
