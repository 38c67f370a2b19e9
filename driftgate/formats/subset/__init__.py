"""Whether one file holds all that another does, and the edits that make it so."""
