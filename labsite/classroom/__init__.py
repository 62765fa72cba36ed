"""The lab's owner looks after members and their work."""
