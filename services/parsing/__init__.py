"""Parsers, which turn text into sentences and tokens: Stanza, spaCy, lexical and CoNLL-U."""
