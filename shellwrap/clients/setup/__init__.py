"""What `init` writes, how it is undone, and how `doctor` checks it."""
