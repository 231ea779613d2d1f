"""HTML, Markdown and Word as people save them. The texts are model-written."""

import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from potka.services.errors import InputError
from potka.services.parsing.parse import RUNNING_TEXT
from potka.services.readers import limits

from .articles import BODY, word_bytes

ONE, TWO = BODY[0][1], BODY[1][1]


@pytest.fixture
def blocks(documents, write):
    def blocks(name, content, **options):
        [document] = documents(write(name, content), **options)
        return [(kind, document.text[start:end]) for kind, start, end in document.blocks]

    return blocks


@pytest.mark.parametrize(
    "page",
    [
        "<p>{}<p>{}",
        "<font>{}<br>\n<br>{}</font>",
        '<b style="font-weight: normal"><p><span>{}</span></p><p>{}</p></b>',
        "<table><tr><td><a href=/>Home</a><td><p>{}<p>{}</table>",
        '<form><div class="page sidebar-left"><p>{}<p>{}</div><div id="sidebar">Buy it.</div>',
        '<div hidden id="S:0"><p>{}<p>{}</div><p style="display: none">Thank you.',
        '<p>{}<sup><a href="#n">1</a></sup><div class="ad-slot">Buy it.</div><p>{}<!-- No. -->',
        "<p>Sign in.<article><p>{}<p>{}</article><article><p>Another story.</article>",
        "<article><p>{}</article><article><p>{}</article>",
        '<section id="related"><p>{}</section><p class="has-sidebar">{}',
        '<p>{}<p>{}<div class="comments">' + "<p>I was there, and it was cold." * 50,
        '<p>{}<ul><li><a href="/a">Ferries sail again</a></ul><p>{}<noscript>Enable it.</noscript>',
        "<div>" * 1000 + "{}" + "</div>" * 1000 + "{}",
        '<div class="date-outer"><div class="post-body">{}<br><br>{}</div></div>'
        '<div class="sidebar">' + "<p>I teach, and I write." * 20,
        '<div class="post author-kos"><div class="entry-content"><p>{}<p>{}</div></div>'
        '<div id="comments">' + "<p>I was there, and it was cold." * 20,
        '<div class="article-body"><p>{}</div><div class="article-body subscribe-only"><p>{}',
        '<div class="text ad-enabled"><p>{}</div><div class="text ad-enabled"><p>{}</div>',
        '<div class="comment-piece"><h1>Gale</h1><p>{}<p>{}</div><footer>' + "Buy it. " * 9,
        '<p>News since 1901.<div id="content"><h1>Gale</h1><p>{}<p>{}</div><p>Read this too.',
        '<p>{}<figure><img><div>The quay.</div></figure><span class="caption">A ship.</span><p>{}',
        '<p>{}<p>{}<ul><li><a href="/a">Ferries sail again.</a></ul>',
        '<table role="presentation"><tr><td>{}<td><a href=/>Up</a><tr><td>{}<td><a href=/>Up</a>',
        "<h3>{}</h3><p>{}",
    ],
    ids=range(23),
)
def test_a_page_gives_its_article(blocks, page):
    found = blocks("a.html", page.format(ONE, TWO))
    assert [text for kind, text in found if kind in RUNNING_TEXT] == [ONE, TWO]


def test_the_blocks_of_a_page(blocks):
    page = f"""<header><a href="/">Home</a><p>News since 1901.</header>
        <div class="articleHeader"><h1>Har&shy;bour <em>closed</em></h1>
        <div class="post-byline">Our own staff</div></div><p>{ONE}
        <p><strong>What next?</strong><p><b>A bold lead is a sentence.</b>
        <ol start="3"><li><p>Wait<ul><li>here</ul><li>Ring</ol><pre>a = 1\n  b</pre>
        <table><caption>Gusts</caption><tr><th>Day<th>Knots<tr><td>Friday<td>60</table>"""
    assert blocks("a.htm", page) == [
        ("navigation", "Home\nNews since 1901."),
        ("heading", "Harbour closed"),
        ("byline", "Our own staff"),
        ("paragraph", ONE),
        ("heading", "What next?"),
        ("paragraph", "A bold lead is a sentence."),
        ("list item", "3. Wait"),
        ("list item", "- here"),
        ("list item", "4. Ring"),
        ("code", "a = 1\n  b"),
        ("caption", "Gusts"),
        ("table", "Day | Knots\nFriday | 60"),
    ]


def test_a_page_is_read_in_the_encoding_that_it_declares(blocks):
    page, expected = "<p>Kiša će pasti.", [("paragraph", "Kiša će pasti.")]
    assert blocks("a.html", f'<meta charset="windows-1250">{page}'.encode("cp1250")) == expected
    assert blocks("a.html", page.encode("utf-16")) == expected
    with pytest.raises(InputError, match="--encoding"):
        blocks("a.html", page.encode("cp1250"))
    assert blocks("a.html", page.encode("cp1250"), encoding="cp1250") == expected


def test_the_blocks_of_markdown(blocks):
    source = (
        '\ufeff+++\ntitle = "Gale"\n+++\n#\xa0Gale\n\nBy Desk Reporter  \n9 January 2027\n\n'
        "It *blew*[^1] for\n[three](https://example.org) ~~weeks~~ days.\n\n> It was cold.\n\n"
        "```\nwind = 60\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n[^1]: From the north.\n"
    )
    assert blocks("a.md", source.replace("\n", "\r\n")) == [
        ("front matter", 'title = "Gale"'),
        ("heading", "Gale"),
        ("paragraph", "By Desk Reporter\n9 January 2027"),
        ("paragraph", "It blew for three days."),
        ("paragraph", "It was cold."),
        ("code", "wind = 60"),
        ("table", "a | b\n1 | 2"),
        ("footnote", "From the north."),
    ]


def test_a_class_within_a_sentence_says_nothing_of_it(blocks):
    page = '<p><span class="author">Kos</span> said that it blew.'
    assert blocks("a.html", page) == [("paragraph", "Kos said that it blew.")]


def test_a_tag_that_markdown_only_mentions_is_text(blocks):
    assert blocks("a.md", "Put <file> in a <template>, <b>now</b>.<br>\n\nIt blew.") == [
        ("paragraph", "Put <file> in a <template>, now."),
        ("paragraph", "It blew."),
    ]


def test_the_template_lines_of_a_blog_are_left_out(blocks):
    source = '{{< figure src="a.jpg" >}}\n\nIt blew.\n{: .lead}\n\n{% include note.html %}\n'
    assert blocks("a.md", source) == [("paragraph", "It blew.")]


def test_rules_around_a_text_are_no_front_matter(blocks):
    assert blocks("a.md", "---\n\nIt blew.\n\n---\n") == [("paragraph", "It blew.")]


def test_the_blocks_of_word(blocks):
    document = docx.Document()
    document.styles.add_style("Naslov", 1).base_style = document.styles["Heading 2"]
    document.add_paragraph("Gale.", "Naslov")
    document.add_paragraph().add_run("What next?").bold = True
    document.add_paragraph().add_run("A bold lead is a sentence.").bold = True
    document.add_paragraph("Wait", "List Number")
    document.add_paragraph("Ring", "List Number")
    for cell, text in zip(document.add_table(2, 2)._cells, "abcd", strict=True):
        cell.text = text
    document.add_table(1, 1).cell(0, 0).text = ONE
    assert blocks("a.docx", word_bytes(document)) == [
        ("heading", "Gale."),
        ("heading", "What next?"),
        ("paragraph", "A bold lead is a sentence."),
        ("list item", "1. Wait"),
        ("list item", "2. Ring"),
        ("table", "a | b\nc | d"),
        ("paragraph", ONE),
    ]


def test_word_reads_as_if_its_changes_were_accepted(blocks):
    def run(text, look=""):
        return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'

    document = docx.Document()
    body = f"""<w:sdt {nsdecls("w")}><w:sdtContent>
        <w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run("It ")}
          <w:del><w:r><w:delText>rained</w:delText></w:r></w:del><w:ins>{run("blew")}</w:ins>
          <w:moveFrom>{run(" hard")}</w:moveFrom>{run(" check this", "<w:vanish/>")}</w:p>
        <w:p><w:r><w:instrText>REF a</w:instrText></w:r><w:hyperlink>{run(" all day")}</w:hyperlink>
          <w:moveTo>{run(", hard.")}</w:moveTo><w:r><w:footnoteReference w:id="1"/></w:r></w:p>
        </w:sdtContent></w:sdt>"""
    document.element.body.insert(0, parse_xml(body))
    notes = f"<w:footnotes {nsdecls('w')}><w:footnote><w:p>{run('A note.')}</w:p></w:footnote>"
    part = docx.opc.part.Part(
        docx.opc.packuri.PackURI("/word/footnotes.xml"),
        docx.opc.constants.CONTENT_TYPE.WML_FOOTNOTES,
        f"{notes}</w:footnotes>".encode(),
    )
    document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    assert blocks("a.docx", word_bytes(document)) == [
        ("paragraph", "It blew all day, hard."),
        ("footnote", "A note."),
    ]


def zipped(size):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", b" " * size)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "is encrypted, or an old .doc"),
        (lambda: word_bytes(docx.Document())[:-200], "is damaged"),
        (lambda: zipped(1), "is no Word document"),
        (lambda: zipped(limits.WORD_TEXT_BYTES + 1), "unpacks to over"),
        (lambda: word_bytes(docx.Document()), "has no text"),
    ],
)
def test_word_is_refused_with_the_cause(blocks, make, message):
    with pytest.raises(InputError, match=f"a.docx: .*{message}"):
        blocks("a.docx", make())
