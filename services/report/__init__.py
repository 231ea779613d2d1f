"""HTML reports on models, and pages that show a document with its findings."""
