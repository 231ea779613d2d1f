"""Rows to the typed series of a dataset, with their texts."""
