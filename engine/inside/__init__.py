"""Looking inside any agent in any world: what it relies on, and what it knows."""
