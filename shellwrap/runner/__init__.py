"""Child processes, terminals and signals."""
