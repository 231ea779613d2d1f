"""Tests of a text's form: whether it is prose at all, and whether it has mechanical errors."""

import re

from .faults import GARBLED
from .matching import all_cells, mask, mentions, sentences, words

FUNCTION_WORDS = {
    "en": "a|an|the|of|and|or|but|with|to|at|by|near|than|between|becoming|then|mainly|mostly"
    "|partly|its|in|for|from",
    "hr": "i|u|s|sa|iz|protiv|na|nad|za|kod",
}
"""Words that cannot end a sentence."""
BAD_JOINS = {
    "en": r"\b(?:the|an|(?<!\ban )(?<!\bthe )a) (?:the|an|of|and|with|is|in|on|for|to|at)\b(?!-)"
    r"|\b(?:of|with|at|and) (?:of|and)\b(?! course)"
    r"|\b(?:of|with) (?:with|in|at)\b(?![- ](?:least|most|about|times))",
    "hr": r"\b(?:u|s|sa|iz|protiv) (?:u|s|sa|iz|protiv|je)\b",
}
"""Pairs of words that cannot follow each other."""
DOUBLED_WORDS = r"(?<![\w'-])([^\W\d]+(?: [^\W\d]+){0,3}),? \1(?![\w'-])"
STRAY_MARK = (
    r"[,;:] ?[,.;:](?!\.)|(?<!\.)\. ?\.(?!\.)|^[,.;:]|\( ?[,;]|[{}<>]|\b(?:nan|None)\b|\de\+\d"
)
BROKEN_SENTENCE = (
    r"[a-z\d] (?:It|This|They|There) |[a-z\d§]{2}\. (?:[Ii]s|[Hh]as|[Ww]as) |\. § (?:as|in|with) "
)
WRONG_ARTICLE = (
    r"(?<![\w+/-])(?<!\ban )(?<!\bthe )a "
    r"(?!one|once|eu|uni|us[eaub]|uk|uti|uv|u\.|uru|uga|eco\b|and\b|or\b|in\b|is\b)"
    r"(?:[aeiou]\w+|8\d*|1[18](?!\d))"
    r"|\ban (?!hour|honest|hono|heir|[fhlmnrsx]\d*\b|1[18](?:\d\d)?\b)"
    r"(?:[b-df-hj-np-tv-z]\w+|[1-79]\d*)"
)


def is_raw_list(rows, text, vocabulary):
    """Whether a text only lists the cells, with or without the names of their columns."""
    column = f"(?:{'|'.join(map(re.escape, rows[0]))})"

    # "speed: 4, rain: 0"
    parts = [part.strip() for part in re.split(r"[,;|\n] ?|(?<=\d\d:\d\d): ", text) if part.strip()]
    pair = rf"{column}(?: ?[:=]| (?!is |of |are |and |in |je ))"
    pairs = sum(1 for part in parts if re.match(pair, part))
    if pairs >= 2 and (pairs >= len(parts) / 2 or re.match(rf"{column}\b|\d\d:\d\d:", text)):
        return True

    # "speed 4"
    if (
        re.match(rf"{column}(?: ?[:=] ?| )", text)
        and text[-1] not in ".!?"
        and len(words(text)) < 7
    ):
        return True

    # "The speed is 4. The rain is 0."
    frame = rf"(?i:(?:the )?({column} is) )"
    frames = [re.match(frame, sentence) for sentence in re.split(r"(?<=\.) (?=[A-Z])", text)]
    if len(frames) > 1 and all(frames):
        written = " \n".join(vocabulary.texts).lower()
        filled = [cell for cell in rows[0].values() if cell]
        if len(frames) >= len(filled) or any(found[1].lower() not in written for found in frames):
            return True

    # "4, 0"
    rest = mask(text, {cell for row in rows for cell in row.values()}, " ")
    other_words = set(words(rest.lower())) - set(words(" ".join(rows[0]).lower()))
    return not other_words and ". " not in rest.strip(". ")


def mechanical_errors(rows, text, vocabulary, language):
    """Yield the errors that can be seen without knowing what a text means."""
    # Cells of several words or of one letter are masked, since their spelling is not the writer's.
    cells = {cell for row in rows for cell in row.values()} - {"a"}
    phrases = sorted(cell for cell in cells if len(cell.split()) > 1)
    letters = sorted(cell for cell in cells if len(cell) == 1 and cell.isalpha())
    masked = mask(text, phrases + letters, "§")
    lowered = re.sub(" +", " ", mask(text, phrases, "§")).lower()

    doubled = re.search(DOUBLED_WORDS, lowered)
    is_listed_twice = doubled and "," in doubled[0] and " " not in doubled[1]
    if doubled and not is_listed_twice and not mentions(all_cells(rows), doubled[0]):
        yield GARBLED, f"doubled: '{doubled[0]}'"
    said = [sentence.strip(".!? ") for sentence in sentences(text.lower())]
    if any(said.count(sentence) > 1 and len(sentence) > 3 for sentence in said):
        yield GARBLED, "a doubled sentence"
    unbalanced = any(text.count(left) != text.count(right) for left, right in ("()", "[]"))
    if unbalanced or re.search(r"\(\W*\)", text):
        yield GARBLED, "unbalanced or empty brackets"
    if not re.search(r"[.!?][\"')”]*$", text):
        yield GARBLED, "cut off"

    dangling = rf"(?<![\w'./:-])(?:{FUNCTION_WORDS[language]}) ?(?:[.!?](?: |$)|$)"
    searches = [
        ("dangling", dangling, lowered),
        ("stray mark", STRAY_MARK, masked),
        ("bad join", BAD_JOINS[language], lowered),
        ("a bare number as a sentence", r"(?:^|[a-z]{3}\. )-?\d+\.(?: |$)", lowered),
        ("a sentence begins in lower case", r"(?:^|[a-z\d]{2}\. )[a-z]{3}", masked),
    ]
    if language == "en":
        searches.append(("sentences run together or lack a part", BROKEN_SENTENCE, masked))
        searches.append(("a/an", WRONG_ARTICLE, text.lower()))
    for reason, pattern, searched in searches:
        if found := re.search(pattern, searched):
            yield GARBLED, f"{reason}: '{found[0].strip()}'"

    for column in rows[0]:
        is_foreign = language != "en" and len(column) > 7 and column.lower() not in vocabulary.words
        if ("_" in column or is_foreign) and column.lower() in re.findall(r"\w+", text.lower()):
            yield GARBLED, f"raw column name: {column}"
