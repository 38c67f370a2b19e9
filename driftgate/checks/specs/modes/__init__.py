"""The modes of `driftgate specs`, one module each."""
