"""The owner, members, signing in, API tokens and the class page."""
