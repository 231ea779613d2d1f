"""Readers that turn rows into the typed series of a dataset, with their texts."""
