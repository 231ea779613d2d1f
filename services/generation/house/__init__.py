"""House rules: a person's instructions to a generator, in the format of a printed rulebook."""
