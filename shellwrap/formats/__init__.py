"""Pure parsers, which know nothing of commands, settings or the store."""
