"""Storage and pages for the arena."""
