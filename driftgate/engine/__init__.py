"""Opens a repository, selects and runs the checks, silences findings, and compares before with after."""
