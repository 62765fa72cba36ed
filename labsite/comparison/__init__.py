"""Results side by side: comparisons of any groups."""
