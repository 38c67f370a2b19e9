"""What everything else is built on: findings, checks, the config and errors."""
