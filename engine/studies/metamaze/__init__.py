"""Portegys' study, from its settings to its findings."""
