"""Readers of each table format, which yield rows with their header."""
