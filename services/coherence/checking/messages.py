"""Faults as findings: located in the document's text, with a message for its author."""

from collections.abc import Sequence

from ...models.findings import Finding
from ...parsing.parse import Parse
from ...parsing.spans import spans
from .checker import Fault
from .kinds import CUT_OFF, GARBLED, NEW_TOPIC, OFF_TOPIC, OUT_OF_PLACE, REPEATS, UNRELATED

MESSAGES = {
    OFF_TOPIC: "This sentence seems off topic: little ties it to the rest of the text.",
    UNRELATED: "The sentences of this text have little to do with each other, and this one least.",
    NEW_TOPIC: "A new topic seems to start here: what follows shares little with what came before.",
    REPEATS: "This repeats {related}.",
    OUT_OF_PLACE: "This sentence seems out of place. It would fit better {side} {related}.",
    GARBLED: "This sentence seems garbled: its words are out of order, or go round in a loop.",
    CUT_OFF: "This sentence seems to break off before its end.",
}


def as_findings(text: str, parse: Parse, faults: Sequence[Fault]) -> list[Finding]:
    """A finding for each fault."""
    findings, located = [], spans(text, parse)
    for fault in faults:
        position, span = fault.position, located[fault.position]
        related = None if fault.related is None else f"sentence {fault.related + 1}"
        side = "before" if (fault.related or 0) < position else "after"
        message = MESSAGES[fault.kind].format(related=related, side=side)
        kind = OFF_TOPIC if fault.kind == UNRELATED else fault.kind
        findings.append(Finding(position + 1, *span, kind, fault.probability, related, message))
    return findings


def select_findings(
    text: str, parse: Parse, faults: Sequence[Fault], top: int | None = None
) -> list[Finding]:
    """The findings that are reported, or else the `top` likeliest, in the order of the text."""
    if top is None:
        chosen = [fault for fault in faults if fault.is_reported]
    else:
        chosen = sorted(sorted(faults, key=lambda fault: -fault.probability)[:top])
    return as_findings(text, parse, chosen) if chosen else []
