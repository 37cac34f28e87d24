"""What one reader has been shown."""

from __future__ import annotations


class Memory:
    def __init__(self, name: str = "") -> None:
        """With a name it lives in the store, shared by that reader's commands."""
        self.name = name

    def forget(self) -> None:
        """The reader's context was compacted, rewound or resumed."""
