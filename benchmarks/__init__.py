"""The engine timed against other implementations. Run with `./lab bench`."""
