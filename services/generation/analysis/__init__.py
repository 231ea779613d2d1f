"""Data analysis: the facts that a table holds, and the expression language that names them."""
