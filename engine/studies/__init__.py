"""Configs, presets, their expansion into runs, and the tables that runs fill."""
