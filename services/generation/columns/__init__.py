"""The forms of values: how each kind of fact is found in a text, compared with it and said."""
