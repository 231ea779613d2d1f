"""One article, saved as text, Markdown, HTML, Word and PDF. All the texts here are model-written.

An article is a list of blocks, each a kind and a text.
"""

import html
import io
import re
import textwrap
from pathlib import Path

import docx

FORMATS = ("txt", "md", "html", "docx", "pdf")

BODY = [
    (
        "paragraph",
        "The harbour stayed closed on Saturday for a third day, as a gale from the north-east kept "
        "every ferry at its mooring. The harbour office said that gusts had reached 60 knots. It "
        "could not say when the ferries would sail again.",
    ),
    (
        "paragraph",
        "About 400 passengers spent the night in the terminal, where volunteers handed out "
        "blankets and soup. “We have been here since Thursday,” one of the passengers said. Most "
        "of them were on their way home to the islands.",
    ),
    ("heading", "What happens next"),
    (
        "paragraph",
        "Forecasters expect the gale to ease on Sunday evening. The ferry company will then send "
        "its two largest ships to the islands, and has promised a seat to every passenger who "
        "holds a ticket. It gives this advice to those who are waiting.",
    ),
    ("list item", "Keep your ticket, which stays valid for a week."),
    ("list item", "Ring the terminal before you leave for the harbour."),
    (
        "paragraph",
        "The harbour was last closed for so long twelve years ago. The islands then ran short of "
        "bread and fuel, and their shops have kept larger stocks ever since.",
    ),
]


def dressed(
    body,
    headline="Gale keeps the harbour closed for a third day",
    byline="By Desk Reporter",
    date="9 January 2027",
    caption="Ferries at the quay on Saturday. Photograph: Harbour Office",
):
    """A body with a headline, a byline, a date and a caption. None leaves one out."""
    head = [("heading", headline), ("byline", byline), ("date", date)]
    return [block for block in [*head, body[0], ("caption", caption), *body[1:]] if block[1]]


def save(article, path):
    """Write an article in the format that the path's suffix names."""
    path = Path(path)
    content = WRITERS[path.suffix[1:]](article)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def as_text(article):
    return "\n\n".join("- " * (kind == "list item") + text for kind, text in article) + "\n"


def as_markdown(article):
    forms = {"heading": "## {}", "list item": "- {}", "caption": "![](a.jpg)\n*{}*"}
    blocks = (
        forms.get(kind, "{}").format(re.sub(r"([\\`*_<\[#|~&]|(?<=^\d)\.)", r"\\\1", text))
        for kind, text in article
    )
    return "---\nlayout: post\n---\n\n" + "\n\n".join(blocks) + "\n"


def as_html(article):
    """A whole page. Its byline and date are bare paragraphs."""
    forms = {
        "heading": "<h2>{}</h2>",
        "list item": "<ul><li>{}</li></ul>",
        "caption": '<figure><img src="a.jpg"><figcaption>{}</figcaption></figure>',
    }
    blocks = "\n".join(forms.get(kind, "<p>{}</p>").format(html.escape(t)) for kind, t in article)
    return f"""<!doctype html><meta charset="utf-8"><title>News</title>
        <script>document.write("<p>Written by a script.</p>")</script>
        <header><a href="/">The Daily Example</a><nav><a href="/sport">Sport</a></nav></header>
        <div class="cookie-notice"><p>We use cookies. You may refuse them.</p></div>
        <main><article>{blocks}</article><aside><p>Read this too. It is good.</p></aside></main>
        <footer><p>All rights reserved.</p></footer>"""


def as_word(article):
    styles = {"heading": "Heading 1", "list item": "List Bullet", "caption": "Caption"}
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "The Daily Example"
    for kind, text in article:
        document.add_paragraph(text, styles.get(kind))
    return word_bytes(document)


def word_bytes(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def as_pdf(article, lines_on_page=12):
    """On pages so short that paragraphs cross them, with a running head and page numbers."""
    rows = []
    for kind, text in article:
        size = {"heading": 15, "caption": 9}.get(kind, 11)
        lines = textwrap.wrap("• " * (kind == "list item") + text, 70, break_long_words=False)
        rows += [(size, line, 14 if at else 26) for at, line in enumerate(lines)]
    pages = []
    for number, start in enumerate(range(0, len(rows), lines_on_page), 1):
        page, y = [(72, 812, 8, "The Daily Example"), (290, 40, 11, str(number))], 770
        for size, line, step in rows[start : start + lines_on_page]:
            page.append((72, y := y - step, size, line))
        pages.append(page)
    return pdf_bytes(pages)


def pdf_bytes(pages, trailer=""):
    """A PDF in Helvetica. A page is a list of lines (x, y, size, text), or else raw operators."""
    letters = bytes(range(32, 256)).decode("cp1250", "replace")
    pairs = "".join(f"<{code:02x}><{ord(x):04x}>" for code, x in enumerate(letters, 32))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
        f"/Kids[{' '.join(f'{5 + 2 * at} 0 R' for at in range(len(pages)))}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding/ToUnicode 4 0 R>>",
        _stream(f"begincmap {len(letters)} beginbfchar {pairs} endbfchar endcmap"),
    ]
    for page in pages:
        drawn = page if isinstance(page, str) else "\n".join(_drawn(*line) for line in page)
        objects += [f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>", _stream(drawn)]
    body, offsets = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, 1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    return (
        f"{body}xref\n0 {size}\n0000000000 65535 f \n{offsets}"
        f"trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    ).encode()


def _drawn(x, y, size, text):
    return f"BT /F {size} Tf {x} {y} Td <{text.encode('cp1250').hex()}> Tj ET"


def _stream(content):
    return f"<</Length {len(content)}>>stream\n{content}\nendstream"


WRITERS = dict(zip(FORMATS, (as_text, as_markdown, as_html, as_word, as_pdf), strict=True))
