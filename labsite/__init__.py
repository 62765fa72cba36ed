"""The web site, the workers and the command line."""
