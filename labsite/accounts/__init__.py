"""The owner, members, signing in and API tokens."""
