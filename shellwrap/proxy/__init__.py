"""The HTTP proxy between a client and its provider. What to change is decided in `history`."""
