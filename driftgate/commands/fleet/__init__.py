"""One sweep over every repository that a hub catalogs."""
