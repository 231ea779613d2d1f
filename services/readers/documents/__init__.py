"""Users' files to the documents of a corpus."""
