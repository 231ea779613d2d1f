import io
import json
import sys
import unicodedata
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest

from potka.services.errors import InputError
from potka.services.readers import limits
from potka.services.readers.files import data_files
from potka.services.readers.items import Document

ROWS = [
    {"id": "007", "group": "a", "text": 'Čovjek, "umoran"; spava.\nNoć je.', "rating": 4.5},
    {"id": "008", "group": "a", "text": "Kiša će padati.", "rating": 3},
]
CLEAN = [Document(row["id"], row["text"], row["group"], row["rating"]) for row in ROWS]
CSV = (
    'id,group,text,rating\n007,a,"Čovjek, ""umoran""; spava.\nNoć je.",4.5\n'
    "008,a,Kiša će padati.,3\n"
)
SEMICOLONS = (
    'id;group;text;rating\n007;a;"Čovjek, ""umoran""; spava.\nNoć je.";4,5\n008;a;Kiša će padati.;3'
)


@pytest.mark.parametrize("packing", ["", ".gz"])
def test_every_format_gives_the_same_documents(documents, write, table_format, packing):
    assert documents(write(f"in.{table_format}{packing}", ROWS)) == CLEAN


def test_standard_input_takes_every_format(documents, write, monkeypatch, table_format):
    content = write(f"in.{table_format}.gz", ROWS).read_bytes()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert documents("-", input_format=f"{table_format}.gz") == CLEAN


def test_standard_input_is_json_lines_unless_told(documents, write, monkeypatch):
    for content in (write("in.jsonl", ROWS).read_bytes(), json.dumps(ROWS).encode()):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        assert documents("-") == CLEAN
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CSV.encode())))
    with pytest.raises(InputError, match=r"standard input, line 1: .*--input-format"):
        documents("-")


@pytest.mark.parametrize(
    "content",
    [
        SEMICOLONS,
        "\ufeff" + CSV,
        CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        unicodedata.normalize("NFD", CSV),
        CSV.replace("\n008", "\n\n,,,\n  \n008") + ",,,\n",
        "Sažeci, prosinac 2026.\n\n" + CSV,
        "Sažeci;;;\nDate;2026-12-31;;\n;;;\n" + SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        CSV.replace("id,group,text,rating", " ID ,Group,TEXT,Rating"),
        CSV.replace("id,group,text,rating", "doc_id,grupa,tekst,ocjena"),
        CSV.replace("\n008", "\n\ufeffid,group,text,rating\n008"),
        CSV.replace("id,", ",id,").replace("007", "0,007").replace("008", "1,008"),
        CSV.replace("Kiša će", "\x1b[32mKi\xadša\x1b[0m\xa0će").replace("spava.", "spava.  "),
    ],
)
def test_a_table_as_people_save_it(documents, write, content):
    assert documents(write("in.csv", content)) == CLEAN


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16"])
def test_another_encoding_must_be_named(documents, write, encoding):
    path = write("in.csv", SEMICOLONS, encoding)
    with pytest.raises(InputError, match=r"in.csv, line \d: is not utf-8 .*--encoding"):
        documents(path)
    assert documents(path, encoding=encoding) == CLEAN


def test_utf8_is_not_read_as_the_wrong_letters(documents, write):
    with pytest.raises(InputError, match="line 2: is UTF-8, not cp1250"):
        documents(write("in.csv", CSV), encoding="cp1250")


def test_a_folder_is_walked_in_order(documents, write, notes):
    write("texts/b.TXT", "Hard-wrapped\r\nlines stay.\r\n")
    write("texts/a/007.txt.gz", "Packed.")
    for name in ("photo.jpg", ".hidden.txt", "~$lock.xlsx"):
        write(f"texts/{name}", "No.")
    assert documents("texts") == [
        Document("a/007", "Packed."),
        Document("b", "Hard-wrapped\nlines stay."),
    ]
    assert data_files(Path("texts")) == [Path("texts/a/007.txt.gz"), Path("texts/b.TXT")]
    assert notes == ["Passed over 1 file of other formats: 'photo.jpg'."]


def test_options_name_the_columns_and_the_rest_are_fields(documents, write):
    rows = [{"Key": 7, "input": "q", "Out": "A text.", "score": 2, "seen": [1, float("nan")]}]
    options = {"id_column": "key", "group_column": "INPUT", "rating_column": "score"}
    assert documents(write("in.jsonl", rows), text_column="out", **options) == [
        Document("7", "A text.", "q", 2, {"seen": [1, None]})
    ]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("id,words\n1,Hi.\n", {}, "no column 'text'; name one of 'id', 'words' with --text"),
        ("article,summary\nLong.,Short.\n", {}, "choose one with --text"),
        ("text\nHi.\n", {"group_column": "g"}, "no column 'g'.*--group"),
        ("text,Text\nHi.,Ho.\n", {}, "two columns named"),
        ("1,Hi.\n2,Ho.\n", {}, "line 1: holds values where the names"),
        ("text,rating\nHi.,good\n", {}, "line 2: the rating 'good' is not a number"),
        ("text;rating\nHi.;1,234\n", {}, "line 2: .*--decimal"),
        ("id,text\n1,Hi.\n2,Well, no.\n3,Ho.\n", {}, "line 3: has 3 cells"),
        ('id,text\n1,Hi.\n2,"Open\n3,Ho.\n', {}, "line 3: a quoted cell does not end"),
        ("id,text\n1,Hi.\n,Ho.\n", {}, "line 3: has nothing in column 'id'"),
        ("id,text\n1,Hi.\n2,H\0.\n", {}, r"line 3: holds '\\x00'"),
        ("id,text\n", {}, "nothing to add"),
    ],
)
def test_a_refusal_names_the_place_and_the_cause(documents, write, content, options, message):
    with pytest.raises(InputError, match=message):
        documents(write("in.csv", content), **options)


@pytest.mark.parametrize("name", ["in.xlsx", "in.parquet", "in.json", "in.csv.gz", "in.pdf"])
def test_a_file_that_is_not_what_its_name_says(documents, tmp_path, name):
    (tmp_path / name).write_text("Plain words.")
    with pytest.raises(InputError, match=name):
        documents(name)


def test_one_column_may_hold_commas_and_tabs_need_no_quoting(documents, write):
    one = write("one.csv", "text\nWell, yes.\nNo, no, no.\n")
    tabs = write("tabs.tsv", 'id\ttext\n1\t"Yes," she said.\n2\t"Open\n3\tShut.\n')
    texts = ["Well, yes.", "No, no, no.", '"Yes," she said.', '"Open', "Shut."]
    assert [document.text for document in documents(one, tabs)] == texts


@pytest.mark.parametrize(
    "shape",
    [
        {"count": 2, "results": [{"id": "a", "text": "One is."}, {"id": "b", "text": "Two is."}]},
        {"a": "One is.", "b": "Two is."},
        {"a": {"text": "One is."}, "b": {"text": "Two is."}},
        {"id": ["a", "b"], "text": ["One is.", "Two is."]},
        {"id": {"0": "a", "1": "b"}, "text": {"0": "One is.", "1": "Two is."}},
        {"columns": ["id", "text"], "index": [0, 1], "data": [["a", "One is."], ["b", "Two is."]]},
        '{"id": "a", "text": "One is."}\n{"Text": "Two is.", "ID": "b"}\n',
    ],
)
def test_the_shapes_of_json(documents, write, shape):
    path = write("in.json", shape if isinstance(shape, str) else json.dumps(shape))
    assert documents(path) == [Document("a", "One is."), Document("b", "Two is.")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[\n{"text": "Hi."},\n{"text": null}\n]', "line 3: has no text"),
        ('[\n{"text": "Hi."},\n{"text": "Ho."}\n', "the array does not end"),
        ('[{"text": "Hi."}, {"text": "\\ud83d"}]', r"item 2: holds '\\ud83d'"),
        ('{"a": "One is.", "a": "Two is."}', "the key 'a' twice"),
        ("[" * 200_000, "nested too deeply"),
    ],
    ids=range(5),
)
def test_faults_in_json(documents, write, content, message):
    with pytest.raises(InputError, match=message):
        documents(write("in.json", content))


def test_a_key_may_be_left_out_of_some_objects(documents, write):
    path = write("in.jsonl", [{"id": 1, "text": "Hi."}, {"id": 2, "text": "Ho.", "score": 1}])
    assert [document.rating for document in documents(path, rating_column="score")] == [None, 1]


@pytest.mark.parametrize("suffix", ["jsonl", "parquet", "csv"])
def test_a_list_of_candidates_is_a_group(documents, write, suffix):
    rows = [{"id": "q", "candidates": ["It's one.", "Two."], "rating": [1.5, 2], "by": "m"}]
    assert documents(write(f"in.{suffix}", rows)) == [
        Document("q-1", "It's one.", "q", 1.5, {"by": "m"}),
        Document("q-2", "Two.", "q", 2, {"by": "m"}),
    ]


def test_candidates_as_objects_or_as_numpy_prints_them(documents, write):
    objects = [{"id": "q", "candidates": [{"text": "One.", "rating": 1, "by": "m"}, "Two."]}]
    assert documents(write("in.jsonl", objects), write("in.csv", "id,text\nr,['A.' 'B.']")) == [
        Document("q-1", "One.", "q", 1, {"by": "m"}),
        Document("q-2", "Two.", "q"),
        Document("r-1", "A.", "r"),
        Document("r-2", "B.", "r"),
    ]


def test_made_ids_depend_on_content_alone(documents, write):
    monday = documents(write("in.csv", "text\nOne.\nTwo.\n"))
    tuesday = documents(write("in.csv", "text\nThree.\nOne.\n"))
    assert len({document.id for document in monday + tuesday}) == 3
    assert documents(write("other.json", '["One.", "Two."]')) == monday


def test_faults_are_listed_or_skipped(documents, write, notes):
    path = write("in.jsonl", '{"text": "Good."}\n' + "{oops\n" * 25 + '{"text": "Also good."}\n')
    with pytest.raises(InputError, match=r"(?s)25 faults.*line 2: is not JSON.*5 more.*--skip-bad"):
        documents(path)
    assert len(documents(path, skip_bad=True)) == 2
    assert "in.jsonl, line 26" in notes[0]


def test_limits(documents, write):
    long = "a" * (limits.DOCUMENT_CHARACTERS + 1)
    for name, content in [("in.txt", long), ("in.csv", f"text\n{long}")]:
        with pytest.raises(InputError, match="longer than 1,000,000 characters"):
            documents(write(name, content))
    with pytest.raises(InputError, match=r"the id .* is longer than"):
        documents(write("in.csv", f"id,text\n{'i' * (limits.ID_CHARACTERS + 1)},Hi."))


def test_a_workbook_with_a_title_merged_cells_and_other_sheets(documents):
    book = openpyxl.Workbook()
    book.active["A1"] = "Read me first"
    sheet = book.create_sheet("Texts")
    cells = [["Sažeci"], [], list(ROWS[0]), *(list(row.values()) for row in ROWS)]
    for row, values in enumerate(cells, 3):
        for column, value in enumerate(values, 2):
            sheet.cell(row, column, value)
    sheet.merge_cells("C6:C7")
    book.save("in.xlsx")
    assert documents("in.xlsx") == CLEAN
    assert documents("in.xlsx")[1].origin == "in.xlsx, row 7"
    book.copy_worksheet(sheet)["E7"] = "#DIV/0!"
    book.save("in.xlsx")
    assert documents("in.xlsx", sheet="texts") == CLEAN
    with pytest.raises(InputError, match="choose one with --sheet"):
        documents("in.xlsx")
    with pytest.raises(InputError, match="row 7: the rating '#DIV/0!'"):
        documents("in.xlsx", sheet="Texts Copy")


def test_text_in_another_language_is_said(documents, write, notes):
    write(
        "in/en.txt", "The storm closed the harbour, and the ferries stayed at their berths all day."
    )
    write(
        "in/hr.txt", "Oluja je zatvorila luku pa su trajekti cijeli dan ostali na svojim vezovima."
    )
    documents("in", language="en")
    [note] = notes
    assert "in 1 of the 2 documents checked: 'hr'" in note


def conllu(*words):
    """Lines from `id form lemma tag head`."""
    rows = (word.split() for word in words)
    return "".join("\t".join([*row[:4], "_", "_", row[4], "dep", "_", "_"]) + "\n" for row in rows)


RAIN = conllu("1 Kiša kiša NOUN 2", "2 pada _ VERB 0") + "\n"
MULTIWORD = conllu("1-2 Don't _ _ _", "1 Do do AUX 3", "2 n't not PART 3", "3 go go VERB 0")
EMPTY_NODE = conllu("3.1 there _ ADV _") + "\n"


def test_conllu_is_cut_at_newdoc(documents, write):
    first = "# newdoc id = 007\n# meta::genre = news\n# rating = 4\n" + RAIN + RAIN
    second = "# sent_id = 1\n# newdoc\n" + MULTIWORD + EMPTY_NODE
    content = unicodedata.normalize("NFD", "# global.columns = ID\n\n" + first + second)
    one, two = documents(write("in.conllu.gz", content.replace("\n", "\r\n")))
    assert one == Document("007", "Kiša pada\nKiša pada", None, 4, {"genre": "news"}, first)
    assert (two.text, two.annotation, two.origin) == ("Don't go", second, "in.conllu.gz, line 12")


def test_conllu_with_no_newdoc_is_one_document(documents, write):
    [document] = documents(write("rain.conllu", RAIN + RAIN.rstrip()))
    assert replace(document, annotation=None) == Document("rain", "Kiša pada\nKiša pada")


def test_conllu_faults_have_the_files_line_numbers(documents, write):
    endless = conllu(*(f"{n} w w NOUN 0" for n in range(1, limits.SENTENCE_WORDS + 2)))
    parts = {"a": RAIN, "b": RAIN.replace("\t", " ", 1), "c": "\n", "d": endless}
    path = write("in.conllu", "".join(f"# newdoc id = {id}\n{part}" for id, part in parts.items()))
    with pytest.raises(
        InputError, match=r"(?s)line 6: .*line 9: .*no sentences.*line 12: .*10,000"
    ):
        documents(path)
    assert [document.id for document in documents(path, skip_bad=True)] == ["a"]


@pytest.mark.parametrize(
    ("name", "language"), [("hr-news/train", "hr"), ("en-earthquakes/test", "en")]
)
def test_a_public_corpus_reads_alike_as_text_and_parsed(documents, notes, corpora, name, language):
    parsed = documents(corpora / f"{name}.conllu", language=language)
    plain = documents(corpora / f"{name}.jsonl", language=language)
    assert [replace(document, annotation=None) for document in parsed] == plain
    assert not notes
