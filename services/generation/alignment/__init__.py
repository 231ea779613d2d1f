"""Alignment: which words of a text give which fact, and which row each clause is about."""
