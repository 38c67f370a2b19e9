"""The versions of languages that a repository pins, and the ranges that its projects allow."""
