"""Settings from the built-in profiles, the user's file and the repository's."""
