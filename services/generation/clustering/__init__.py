"""Groups series by the shapes of their data. `clusters.Clustering` is the entry point."""
