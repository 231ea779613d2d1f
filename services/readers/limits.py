"""The most that a reader takes. Each is checked before the memory is spent."""

DOCUMENT_CHARACTERS = 1_000_000
RECORD_CHARACTERS = 32_000_000
"""Of a line, a table's row or a CoNLL-U document, which may hold much more than one text."""
ID_CHARACTERS = 500
"""At four bytes each, this fits an entry of a PostgreSQL index."""
SENTENCE_WORDS = 10_000
"""In CoNLL-U. A parser splits the long sentences of plain text."""
SERIES_ROWS = 10_000
COLUMNS = 500
WINDOW_DAYS = 31
JSON_CHARACTERS = 150_000_000
"""A JSON file is parsed whole, unlike JSON Lines."""
WORKBOOK_BYTES = 400_000_000
"""Unpacked. A sheet is loaded whole."""
DOCUMENT_BYTES = 100_000_000
"""Of a Word or PDF file, which is mostly pictures."""
HTML_BYTES = 20_000_000
HTML_TAGS = 200_000
HTML_DEPTH = 5_000
"""The time to parse HTML grows with the square of its depth."""
WORD_BYTES = 200_000_000
"""Unpacked. All of a Word file's parts are loaded."""
WORD_TEXT_BYTES = 30_000_000
"""Of its XML, whose tree takes ten times as much memory."""
PDF_PAGES = 1_000
