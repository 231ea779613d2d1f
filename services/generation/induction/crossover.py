"""Recombines the sentences of a small corpus, at the joints where writers themselves vary."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations

from ..alignment.aligner import Aligner
from ..analysis.facts import parse
from ..patterns import Pattern
from ..rulebook import Template

FEW = 60
"""With more templates than this, writers have shown enough whole sentences."""
WEIGHT = 0.3
"""The count of a sentence that nobody wrote."""

_JOINT = re.compile(r" (\w+) (\w+) (?=\{)")


def crossovers(templates: Sequence[Template], aligner: Aligner) -> Iterator[Template]:
    """Where two sentences have two connectives before a slot, of which the second is the same
    ("is a", "was a"), each one's start takes the other's end."""
    halves = defaultdict(list)
    for template in templates if len(templates) <= FEW else ():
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
                yield Template(text, first.when, WEIGHT)
