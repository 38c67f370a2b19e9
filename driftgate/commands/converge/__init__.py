"""`driftgate converge`: fixes as pull requests."""
