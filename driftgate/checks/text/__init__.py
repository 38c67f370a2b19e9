"""Characters, line ends, spelling and the wording of comments."""
