"""Checking: what a text contradicts, adds and leaves out."""
