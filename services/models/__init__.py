"""What rankers and generators share: their interface, their findings and their file."""
