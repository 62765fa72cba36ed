"""Looking inside one agent: its games, what it relies on and what it knows."""
