"""Value types: how each kind of value is found in a text, compared with the data and written."""
