"""The built-in declared checks, as YAML."""
