"""`driftgate issue`: the convergence issue."""
