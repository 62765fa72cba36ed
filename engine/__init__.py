"""The worlds, learners and studies of the lab. Needs no server or database."""
