"""What `driftgate init` writes."""
