"""`driftgate agent-hook`: tells a coding agent, as it ends a turn, what the uncommitted changes broke."""
