"""Limits on the size of input. Each is checked before the memory is allocated."""

DOCUMENT_CHARACTERS = 1_000_000
RECORD_CHARACTERS = 32_000_000
"""The limit for a line, a table's row or a CoNLL-U document, which may hold many texts."""
ID_CHARACTERS = 500
"""At four bytes each, this fits an entry of a PostgreSQL index."""
SENTENCE_WORDS = 10_000
"""The limit in CoNLL-U. In plain text, the parser splits long sentences."""
SERIES_ROWS = 10_000
COLUMNS = 500
WINDOW_DAYS = 31
JSON_CHARACTERS = 150_000_000
"""A JSON file is parsed whole, unlike JSON Lines."""
WORKBOOK_BYTES = 400_000_000
"""The unpacked size of a workbook, since a sheet is loaded whole."""
DOCUMENT_BYTES = 100_000_000
"""The size of a Word or PDF file, which is mostly pictures."""
HTML_BYTES = 20_000_000
HTML_TAGS = 200_000
HTML_DEPTH = 5_000
"""The time to parse HTML grows with the square of its depth."""
WORD_BYTES = 200_000_000
"""The unpacked size of a Word file, since all of its parts are loaded."""
WORD_TEXT_BYTES = 30_000_000
"""The size of a Word file's XML, whose tree takes ten times as much memory."""
PDF_PAGES = 1_000
