"""Checking: what a text, anyone's, contradicts, adds and leaves out."""
