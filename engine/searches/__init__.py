"""Learning from reward: evolution, annealing and the search for controllers."""
