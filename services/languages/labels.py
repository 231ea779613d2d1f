"""The words that label a byline, a date line or a caption, in lower case."""

from typing import NamedTuple

from .codes import base_language


class Labels(NamedTuple):
    """One language's labels of each kind, separated by commas."""

    byline: str
    """Words before an author's name."""
    date: str
    """Words in a date line, other than the names of months and days."""
    caption: str
    """Words before a figure's number or a picture's credit."""
    source: str
    """Words before the source of a table or an article."""


_CROATIAN = Labels(
    "piše, pišu, napisao, napisala, autor, autorica, autorka, autori, tekst",
    "objavljeno, ažurirano, zadnja, izmjena, datum, u, godine, g, sati, h",
    "foto, fotografija, snimio, snimila, slika, sl, ilustracija, tablica, tabela, grafikon",
    "izvor",
)

LABELS = {
    "en": Labels(
        "by, written by, words by, story by, posted by, reporting by, author, authors",
        "published, posted, updated, modified, first, last, date, on, at, of, am, pm",
        "photo, photos, photograph, picture, image, illustration, figure, fig, table, chart, "
        "caption, credit, photo credit, image credit",
        "source",
    ),
    **dict.fromkeys(("hr", "bs", "sr"), _CROATIAN),
    "de": Labels(
        "von, autor, autorin, text",
        "veröffentlicht, aktualisiert, stand, am, um, den, uhr",
        "foto, bild, abbildung, abb, tabelle, grafik",
        "quelle",
    ),
    "es": Labels(
        "por, autor, autora, texto",
        "publicado, actualizado, el, de, a, las, h",
        "foto, fotografía, imagen, figura, tabla, gráfico",
        "fuente",
    ),
    "fr": Labels(
        "par, auteur, autrice, texte",
        "publié, modifié, mis, jour, le, à, h",
        "photo, image, illustration, figure, tableau, crédit",
        "source",
    ),
    "it": Labels(
        "di, autore, autrice, testo",
        "pubblicato, aggiornato, il, alle, ore",
        "foto, immagine, figura, tabella, grafico",
        "fonte",
    ),
    "sl": Labels(
        "piše, avtor, avtorica, besedilo",
        "objavljeno, posodobljeno, ob",
        "foto, fotografija, slika, tabela, preglednica",
        "vir",
    ),
}


def labels(language: str, kind: str) -> list[str]:
    """A language's labels for one field of `Labels`, together with the English ones."""
    known = [LABELS[code] for code in ("en", base_language(language)) if code in LABELS]
    return [label for entry in known for label in getattr(entry, kind).split(", ")]
