"""Mona, Portegys' goal-seeking network. Only `learner` knows of mazes. docs/mona.md explains her."""
