"""The analysis of given agents, as a study."""
