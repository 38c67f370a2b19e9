"""Checks that are data: a hub's, a config's, and the built-in ones for common project types."""
