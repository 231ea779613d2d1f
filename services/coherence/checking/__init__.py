"""Finding the faults of a text, sentence by sentence."""
