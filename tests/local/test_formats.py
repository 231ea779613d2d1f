import csv
import io

import pytest

from potka.services.output.formats import Rows, write_csv


def through_csv(text):
    write_csv(out := io.StringIO(), Rows(["text"], [[text]]))
    return list(csv.reader(io.StringIO(out.getvalue())))[1][0]


@pytest.mark.parametrize("text", ["a | b", "| a | b |", "% of all", "-1,5", "1 - 2"])
def test_csv_keeps_text_that_is_no_formula(text):
    assert through_csv(text) == text


@pytest.mark.parametrize("text", ["=a|b", "- a | b", "+1", "@x", " =1", "\n=1", "-1\n+2", "＝1"])
def test_csv_only_puts_a_quote_before_a_formula(text):
    assert through_csv(text) == f"'{text}"
