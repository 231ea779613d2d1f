"""Induction: learns a lexicon, templates and obligations from aligned texts."""
