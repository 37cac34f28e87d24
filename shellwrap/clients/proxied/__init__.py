"""How each client is pointed at a proxy for one launch, with no change to its files."""
