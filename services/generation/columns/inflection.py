"""Inflection of names and labels: which grammatical case a context calls for.

Cases are induced from the texts. Contexts that give the same values the same forms share a case,
which is named after the commonest of them: "u _" is the case that follows "u".
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from ...languages import Language

STEM = 3
"""The fewest letters that two forms of a word share."""
CHANGED, ENDING = 2, 5
"""The most letters that inflection takes off a word, and the most that it puts on."""
AGREEMENT = 0.85
"""The share of a context's uses that must agree with a case."""
PLAIN = ""
"""The name of the case in which every value is as in its cell."""

Case = dict[str, str]
"""Values, with the form that each has in the case."""


class InflectedUse(NamedTuple):
    """A value, with the form that it has in one context."""

    value: str
    form: str
    contexts: tuple[str, str]
    """Its left and right context, such as "u _" and "_ je"."""

    @property
    def names(self) -> tuple[str, str]:
        """The value and the form, without any number at their end."""
        return _numbered(self.value)[0], _numbered(self.form)[0]


def may_be_inflected(word: str, base: str) -> bool:
    """Whether a word could be an inflected form of a base form, judging by their prefix."""
    shared = Prefix.similarity(word, base)
    is_stem = shared >= max(STEM, len(base) - CHANGED) and len(word) - shared <= ENDING
    return is_stem and word.isalpha() and base.isalpha()


def inflect(value: str, case: Case, language: Language) -> str | None:
    """The value's form in a case, or None if it cannot be trusted."""
    name, number = _numbered(value)
    if name in case:
        return case[name] + number
    form = _by_paradigm(name, case, language) if language.declines else _by_analogy(name, case)
    return form and form + number


class Cases:
    """The cases that some uses show, and the case that each context calls for."""

    def __init__(self, uses: Iterable[InflectedUse]) -> None:
        tables: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        for use in uses:
            for context in use.contexts:
                tables[context][use.names] += 1
        self._counts: dict[str, Counter[tuple[str, str]]] = {}
        self._contexts: dict[str, tuple[int, str]] = {}
        for context, pair_counts in sorted(tables.items(), key=lambda item: -item[1].total()):
            if (name := self._name(context, pair_counts)) is not None:
                self._contexts[context] = pair_counts.total(), name
                if name != PLAIN:
                    self._counts.setdefault(name, Counter()).update(pair_counts)
        self.tables = {name: _majority(counts) for name, counts in self._counts.items()}

    def of(self, use: InflectedUse, evidence: int) -> str | None:
        """The case that explains a use, if a context with `evidence` uses or more calls for it."""
        value, form = use.names
        known = (self._contexts[context] for context in use.contexts if context in self._contexts)
        for count, name in sorted(known, reverse=True):
            if count >= evidence and form == (self.tables[name].get(value) if name else value):
                return name
        return None

    def _name(self, context: str, pair_counts: Counter[tuple[str, str]]) -> str | None:
        if (
            sum(n for (value, form), n in pair_counts.items() if value == form)
            >= AGREEMENT * pair_counts.total()
        ):
            return PLAIN
        values = Counter(value for value, _ in pair_counts.elements())
        repeated = Counter({pair: n for pair, n in pair_counts.items() if values[pair[0]] > 1})
        is_shown = 2 * repeated.total() > pair_counts.total() or _is_consistent(
            _majority(pair_counts)
        )
        if not is_shown or _agreement(repeated or pair_counts, _majority(pair_counts)) < AGREEMENT:
            return None
        inflected = {(value, form) for value, form in pair_counts if value != form}
        alike = [
            name
            for name, counts in self._counts.items()
            if not inflected.isdisjoint(counts)
            and _agreement(pair_counts, _majority(counts)) >= AGREEMENT
        ]
        return alike[0] if alike else context


def _numbered(value: str) -> tuple[str, str]:
    """A value split into its name and a trailing number, which never inflects."""
    name = value.rstrip("0123456789 ")
    return (
        (name, value[len(name) :]) if value[len(name) :].startswith(" ") and name else (value, "")
    )


def _majority(counts: Counter[tuple[str, str]]) -> Case:
    return dict(pair for pair, _ in reversed(counts.most_common()))


def _agreement(counts: Counter[tuple[str, str]], case: Case) -> float:
    shared = [(case[value] == form, n) for (value, form), n in counts.items() if value in case]
    return sum(n for agrees, n in shared if agrees) / max(sum(n for _, n in shared), 1)


def _is_consistent(case: Case) -> bool:
    """Whether values with the same ending mostly inflect in the same way."""
    edits: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for value, form in case.items():
        edits[value[-2:]][_edit(value.split()[-1], form.split()[-1])] += 1
    return 4 * sum(max(counts.values()) for counts in edits.values()) >= 3 * len(case)


def _edit(value: str, form: str) -> tuple[str, str]:
    """The ending that inflection removes, and the one that it adds."""
    shared = Prefix.similarity(value, form)
    return value[shared:], form[shared:]


def _by_paradigm(value: str, case: Case, language: Language) -> str | None:
    """The value's form in the grammatical case that best explains the examples."""
    paradigm = language.declension(value)
    if not paradigm:
        return None
    examples = [
        (forms, form) for known, form in case.items() if (forms := language.declension(known))
    ]
    votes = [sum(forms[n] == form for forms, form in examples) for n in range(len(paradigm))]
    best = {form for form, count in zip(paradigm, votes, strict=True) if count == max(votes)}
    trusted = len(best) == 1 and max(votes) >= AGREEMENT * len(examples) > 0
    return best.pop() or None if trusted else None


def _by_analogy(value: str, case: Case) -> str | None:
    """The value's form by analogy with examples that end as it does, if they all agree.

    It takes one example that shares two letters, or several that share one. All abbreviations count
    as ending alike.
    """

    def alike(letters: int) -> Sequence[tuple[str, str]]:
        return [
            _edit(known, form)
            for known, form in case.items()
            if known.isupper() == value.isupper() and known.count(" ") == value.count(" ")
            if value.isupper() or known[-letters:] == value[-letters:]
        ]

    for edits, fewest in (alike(2), 1), (alike(1), 2):
        if len(edits) >= fewest:
            (old, new), *others = set(edits)
            return None if others or not value.endswith(old) else value.removesuffix(old) + new
    return None
