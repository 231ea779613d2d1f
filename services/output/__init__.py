"""Writing results out: CSV and JSON, other tools' formats, and atomic writes."""
