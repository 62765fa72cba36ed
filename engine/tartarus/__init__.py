"""Tartarus: push boxes to the walls, seeing only the eight squares around you."""
