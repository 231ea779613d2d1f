"""Readers of the documents of a corpus."""
