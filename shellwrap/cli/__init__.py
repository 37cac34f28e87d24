"""The command line: a fast entry point, with the commands that people read behind it."""
