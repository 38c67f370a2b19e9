"""The branch model that the hub's registry states."""
