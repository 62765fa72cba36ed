"""The worlds, learners and studies of the lab. Needs no server or database."""

# Raise it with any change that gives the same config and seed other results. Unfinished experiments
# then stop, rather than go on under new rules.
RESULTS_VERSION = 1
