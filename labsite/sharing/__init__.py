"""Read-only links to an experiment or a run."""
