"""Makes new templates for a small corpus, by crossing two sentences at a shared connective."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations

from ..alignment.aligner import Aligner
from ..analysis.facts import parse
from ..patterns import Pattern
from ..rulebook import Template

SMALL_RULEBOOK = 60
"""The most templates that a rulebook can have and still need derived ones."""
DERIVED_COUNT = 0.3
"""The weight of a derived template, relative to one that a writer wrote."""

_JOINT = re.compile(r" (\w+) (\w+) (?=\{)")


def crossovers(templates: Sequence[Template], aligner: Aligner) -> Iterator[Template]:
    """New templates, each with one sentence's start and another's end.

    Both must have two connectives before a slot, with the same second one: "is a" and "was a".
    """
    halves = defaultdict(list)
    for template in templates if len(templates) <= SMALL_RULEBOOK else ():
        pattern = Pattern(template, aligner)
        joint = _JOINT.search(template.text)
        is_whole = template.opens and template.closes and not (pattern.by_row or pattern.statements)
        if is_whole and joint and all(map(aligner.language.is_connective, joint.groups())):
            halves[joint[2]].append((template, joint.end()))
    known = {template.text for template in templates}
    for sentences in halves.values():
        for (first, end), (other, start) in permutations(sentences, 2):
            text = first.text[:end] + other.text[start:]
            pattern = Pattern(Template(text), aligner)
            keys = [aligner.type_of(slot.expression).key for slot in pattern.slots]
            # A condition on several columns, such as who won, belongs to its whole sentence.
            is_free = first.when == other.when and all(
                len(parse(c).columns) < 2 for c in first.when
            )
            if is_free and text not in known and len(set(keys)) == len(keys):
                known.add(text)
                yield Template(text, first.when, DERIVED_COUNT)
