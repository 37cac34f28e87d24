"""Reads of files: the size cap, outlines in place of text, and exact ranges."""
