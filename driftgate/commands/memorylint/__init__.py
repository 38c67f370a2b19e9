"""An audit in MemoryLint's format."""
