"""`driftgate fix --report`: the fixes of a saved report."""
