"""What two or more groups of checks read through a `Repo`."""
