"""Routes into agent clients."""
