"""What is kept on disk: runs to recall, the ledger, readers' memories and caches."""
