"""`driftgate doctor`: this machine's tools."""
