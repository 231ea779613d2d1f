"""Readers, which turn users' files into documents and series."""
