"""Files of each table format to rows under a header."""
