"""Seven made-up sets of tables and texts, each with a checker that judges a draft.

`makers` writes a set's files from a seed, and `checkers` lists what is wrong with a text. The
wordings are model-written and the names are fictional. Nothing here imports Potka, so that a
mistake in the generator cannot hide in its checker too.
"""
