"""House rules: what a person tells a generator, in the format in which its rulebook is printed."""
