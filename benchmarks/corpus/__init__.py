"""Public repositories with model-made labels, which show how often driftgate is right."""
