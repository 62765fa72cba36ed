"""Results side by side: the page of a sweep, and comparisons of any groups."""
