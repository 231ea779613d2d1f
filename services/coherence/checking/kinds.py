"""The kinds of fault that a ranker finds."""

OFF_TOPIC = "off topic"
NEW_TOPIC = "a new topic starts"
REPEATS = "repeats"
OUT_OF_PLACE = "out of place"
GARBLED = "garbled"
CUT_OFF = "cut off"
UNRELATED = "unrelated sentences"
"""A fault of the whole text. It is reported once, as `OFF_TOPIC`."""

FOREIGN, TWO_TOPICS, UNFINISHED = "foreign", "two topics", "unfinished"
POSITION_FREE = {OFF_TOPIC: FOREIGN, NEW_TOPIC: TWO_TOPICS, CUT_OFF: UNFINISHED}
"""The same faults, as judged with no regard to the order of the sentences. The score uses these,
or a text would gain by a reordering that hides a fault."""
OF_WHOLE_TEXT = (UNRELATED, TWO_TOPICS)

ALARM_SHARES = {
    OFF_TOPIC: 0.3,
    NEW_TOPIC: 0.34,
    REPEATS: 0.06,
    GARBLED: 0.16,
    CUT_OFF: 0.07,
    UNRELATED: 0.03,
    OUT_OF_PLACE: 0.04,
}
"""How the false alarms that the setting `alarms` allows are shared out."""

KINDS = tuple(ALARM_SHARES)
DETECTED = KINDS[:-1]
"""The kinds that the text alone shows. To find a sentence out of place takes the trained ranker."""
SCORED = tuple(POSITION_FREE.get(kind, kind) for kind in DETECTED)
"""The kinds that lower the score. The rest of the score measures order already."""
