"""The landmarks of a file, by its format."""
