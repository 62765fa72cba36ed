"""The searches for agents: generational GP, and contests of local search."""
