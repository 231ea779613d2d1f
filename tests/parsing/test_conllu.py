import re

import conllu as library
import pytest
from hypothesis import given
from hypothesis import strategies as st

from potka.services.errors import InputError
from potka.services.parsing import conllu
from potka.services.parsing.parse import Mention, Sentence


def block(*rows):
    """Rows of id, form, lemma, tag, head and notes, separated by spaces."""
    lines = []
    for row in rows:
        if row and row[0] != "#":
            id, form, lemma, tag, head, notes = row.split()
            row = "\t".join([id, form, lemma, tag, "_", "_", head, "dep", "_", notes])
        lines.append(row)
    return "\n".join(lines)


def test_multiword_tokens_empty_nodes_and_missing_lemmas():
    [sentence] = conllu.parse(
        block(
            "1 Ships ship NOUN 2 _",
            "2-3 don't _ _ _ SpaceAfter=No",
            "2 do _ AUX 0 _",
            "3 n't not PART 2 _",
            "3.1 sail sail VERB _ _",
            "4 . . _ 2 _",
        )
    )
    assert sentence == Sentence(
        "Ships don't.",
        ("Ships", "do", "n't", "."),
        ("ship", "do", "not", "."),
        ("NOUN", "AUX", "PART", "X"),
        (2, 0, 2, 2),
        ("dep",) * 4,
    )


def test_windows_line_ends_stray_comments_and_no_tree():
    text = block("# newdoc", "", "", "# text = Rain!", "1 Rain rain NOUN _ _", "", "# the end")
    assert conllu.parse(text.replace("\n", "\r\n")) == [
        Sentence("Rain!", ("Rain",), ("rain",), ("NOUN",))
    ]


@pytest.mark.parametrize(
    ("notes", "expected"),
    [
        (["(e1-person-2(e2-place-1)", "_", "e1)"], [("e1", 1, 3), ("e2", 1, 1)]),
        (["(7-event(7-event", "7)", "7)"], [("7", 1, 3), ("7", 1, 2)]),
        (["(person-1", "person-1)", "(person-2)"], [("1", 1, 2), ("2", 3, 3)]),
        (["(e1[1/2]-x)", "_", "(e1[2/2]-x)"], [("e1", 1, 1), ("e1", 3, 3)]),
        (["e9)", "(e1", "_"], [("e1", 2, 3)]),
    ],
)
def test_coreference(notes, expected):
    rows = [f"{i} w w NOUN 0 Entity={n}|A=b" if n != "_" else f"{i} w w NOUN 0 _"
            for i, n in enumerate(notes, 1)]  # fmt: skip
    assert list(conllu.parse(block(*rows))[0].mentions) == expected


def test_a_mention_of_empty_nodes_alone_is_dropped():
    text = block("0.1 _ _ PRON _ Entity=(e1)(e2", "1 Pada padati VERB 0 Entity=e2)")
    assert conllu.parse(text)[0].mentions == (Mention("e2", 1, 1),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# text = a\n1 a a NOUN _ _ 0 root _ _", "line 2: expected 10 columns"),
        (block("1 a a NOUN 0 _", "1 b b NOUN 0 _"), "line 2: expected word number 2"),
        (block("1 a a NOUN 0 _", "", "1 b b NOUN 2 _"), "line 3: the head is '2'"),
        (block("1 a a NOUN 0 _", "2 b b NOUN _ _"), "line 2: the head is '_'"),
        (block("# text = a", "1 a a NN 0 _"), "line 2: the document has no universal tags"),
    ],
)
def test_a_bad_line_is_named(text, message):
    with pytest.raises(InputError, match=f"^{message}"):
        conllu.parse(text)


@st.composite
def sentences(draw):
    word = st.text("ač#=|().1", min_size=1, max_size=4)
    forms = tuple(draw(st.lists(word, min_size=1, max_size=6)))
    count = len(forms)
    heads = tuple(draw(st.integers(0, count)) for _ in forms) if draw(st.booleans()) else ()
    spans = draw(st.lists(st.tuples(st.integers(1, count), st.integers(1, count)), max_size=4))
    mentions = [Mention(f"e{i}", min(span), max(span)) for i, span in enumerate(spans)]
    return Sentence(
        text=draw(st.sampled_from(["", " "])).join(forms),
        forms=forms,
        lemmas=tuple(draw(word) for _ in forms),
        tags=("NOUN",) * count,
        heads=heads,
        relations=("dep",) * len(heads),
        mentions=tuple(sorted(mentions, key=lambda m: (m.start, -m.end, m.entity))),
    )


@given(st.lists(sentences(), max_size=3), st.text())
def test_what_is_written_reads_back(parse, id):
    written = conllu.write(id, parse)
    assert conllu.parse(written) == parse
    assert conllu.parse(re.sub(r"(?m)^# text = .*\n", "", written)) == parse


@pytest.mark.parametrize("name", ["en-gum/news", "hr-news/train", "en-earthquakes/test"])
def test_real_files_read_as_the_conllu_library_reads_them(corpora, name):
    text = (corpora / f"{name}.conllu").read_text(encoding="utf-8")
    ours = conllu.parse(text)
    written = conllu.write("a b", ours)
    assert conllu.parse(written) == ours
    assert sum(len(s.mentions) for s in ours) == sum(
        value.count("(") for value in re.findall(r"[\t|]Entity=([^|\n]*)", text)
    )
    for source in (text, written):
        for sentence, theirs in zip(
            ours[:200], library.parse("\n\n".join(source.split("\n\n")[:200])), strict=True
        ):
            words = [word for word in theirs if isinstance(word["id"], int)]
            assert sentence.forms == tuple(word["form"] for word in words)
            assert sentence.heads == tuple(word["head"] for word in words)
            assert sentence.relations == tuple(word["deprel"] for word in words)


def rows_of(sentence):
    lines = conllu.write("a", [sentence]).splitlines()
    return [line.split("\t") for line in lines if line[:1].isdigit()]


@pytest.mark.parametrize(
    ("text", "words", "tokens"),
    [
        ("Vengo del mar.", "Vengo de el mar .", "Vengo|2-3 del|de|el|mar+|."),
        ("Au bord du lac", "À le bord de le lac", "1-2 Au|À|le|bord|4-5 du|de|le|lac"),
        ("¡Dámelo!", "¡ Da me lo !", "¡+|2-4 Dámelo+|Da|me|lo|!"),
        ("(zum im)", "( zu dem in dem )", "(+|2-3 zum|zu|dem|4-5 im+|in|dem|)"),
        ("Ana's can't.", "Ana 's ca n't .", "1-2 Ana's|Ana|'s|3-4 can't+|ca|n't|."),
        ("l'eau a 5kg", "l' eau a 5 kg", "l'+|eau|a|5+|kg"),
        ("下雨了。", "下雨 了 。", "下雨+|了+|。"),
        ("Rain fell", "Snow came down", "Snow|came|down"),
    ],
)
def test_multiword_tokens_and_spaces_are_recovered_from_the_text(text, words, tokens):
    """In `tokens`, a plus stands for SpaceAfter=No."""
    forms = tuple(words.split())
    tags = tuple("NOUN" if any(map(str.isalnum, form)) else "PUNCT" for form in forms)
    sentence = Sentence(text, forms, forms, tags)
    found = (
        f"{id} " * ("-" in id) + form + "+" * (misc == "SpaceAfter=No")
        for id, form, *_, misc in rows_of(sentence)
    )
    assert "|".join(found) == tokens
    assert conllu.parse(conllu.write("a", [sentence])) == [sentence]


def test_a_sentence_with_no_tree_gets_a_flat_one_until_a_parser_replaces_it():
    forms = ("(", "Rain", "fell")
    sentence = Sentence("(Rain fell", forms, forms, ("PUNCT", "NOUN", "X"))
    assert [row[6:8] for row in rows_of(sentence)] == [["2", "punct"], ["0", "root"], ["2", "dep"]]
    parsed = conllu.write("a", [sentence]).replace("\tdep\t", "\tacl\t")
    assert conllu.parse(parsed)[0].relations == ("punct", "root", "acl")


def test_sentence_ids_differ_and_hold_no_space_or_slash():
    parse = conllu.parse(block("1 Rain rain NOUN 0 _"))
    written = "".join(conllu.write(id, parse) for id in ("a b", "a_b", "a/b", "a%20b"))
    assert len(set(re.findall(r"(?m)^# sent_id = ([^\s/]+)$", written))) == 4


def test_a_mention_of_one_word_precedes_those_that_close_on_it():
    rows = "1 Ana's Ana NOUN 0 Entity=(e1", "2 Split Split NOUN 1 Entity=e1)(e2)"
    assert rows_of(conllu.parse(block(*rows))[0])[1][9] == "Entity=(e2)e1)"


def test_an_imported_word_keeps_its_morphology():
    source = "1-2\tIt's\t_\t_\t_\t_\t_\t_\t_\t_\n" + "\n".join(
        ["1\tIt\tit\tPRON\tPRP\tCase=Nom\t0\troot\t_\t_", "2\t's\t_\tAUX\tVBZ\t_\t1\tcop\t_\t_"]
    )
    assert conllu.write("a", conllu.parse(source), source).endswith(f"It's\n{source}\n\n")
