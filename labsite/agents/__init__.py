"""Pages about one Tartarus agent: its replay and analysis, the workbench, the examples and the records."""
