"""Reads and writes of the database, with a module for each subject."""
