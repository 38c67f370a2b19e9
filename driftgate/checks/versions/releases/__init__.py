"""The files that a release tool is told to keep at one version."""
