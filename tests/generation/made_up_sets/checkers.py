"""Judges a draft of a made-up set, by the tests of form and the set's tests of content."""

from . import notices, sports
from .faults import NOT_PROSE, OMITTED
from .matching import Vocabulary
from .prose import is_raw_list, mechanical_errors

CONTENT_TESTS = {
    "leaders": sports.leaders,
    "halves": sports.halves,
    "croatian": sports.croatian,
    "lists": notices.lists,
    "dates": notices.dates,
    "earnings": notices.earnings,
    "house": notices.house,
}


class Checker:
    """The checker of one set, given the set's training and test items."""

    def __init__(self, name, train, test):
        self.language = "hr" if name == "croatian" else "en"
        self._content_test = CONTENT_TESTS[name]
        self._vocabulary = Vocabulary(train, test)

    def faults(self, rows, text, status="ok"):
        """The faults of a text about these rows. A good text has none.

        An incomplete draft always omits something, and its prose ends at the first blank line.
        """
        if status == "incomplete":
            return [*self.faults(rows, text.partition("\n\n")[0]), (OMITTED, "marked incomplete")]
        text = " ".join(text.split())
        if not text or status == "plain" or is_raw_list(rows, text, self._vocabulary):
            return [(NOT_PROSE, "a list of cells" if text else "empty")]
        content = self._content_test(rows, text, self._vocabulary)
        form = mechanical_errors(rows, text, self._vocabulary, self.language)
        return list(dict.fromkeys([*content, *form]))
