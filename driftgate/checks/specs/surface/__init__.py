"""What a source file offers to its callers, read without running it."""
