"""Writing with a rulebook: content selection, microplanning and realisation."""
