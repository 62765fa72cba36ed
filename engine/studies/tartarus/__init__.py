"""Teller's study, from its settings to its findings."""
