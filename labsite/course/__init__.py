"""Assignments: the lecturer sets a task, students hand in agents, and workers score them unseen."""
