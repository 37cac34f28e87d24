"""What a result may take, and what undoing a cut costs. It loads nothing, for the status line."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.store.ledger import Entry

# One more call costs about 6,000 input tokens, and a shown token about 3 over its life.
CALL_TOKENS = 2000
ALLOWANCE = 3000  # tokens that any one result may reasonably take
COMMANDS = ("run", "refusal")  # the kinds of entry that stand for one
RERUN_COMMANDS, RERUN_SECONDS = 3, 300  # a later re-run is taken for a new question


class Reruns:
    def __init__(self) -> None:
        self.recent: dict[tuple[str, str], list[Entry]] = {}

    def undone_by(self, entry: Entry) -> str:
        """The id of the cut that this command repeats with unchanged output, if any."""
        recent = self.recent.setdefault((entry.project, entry.reader), [])
        undone = ""
        for earlier in recent:
            unchanged = earlier.checksum == entry.checksum and earlier.command == entry.command
            if unchanged and entry.at - earlier.at <= RERUN_SECONDS:
                undone = undone or earlier.run_id
        recent[:] = [*recent[1 - RERUN_COMMANDS :], entry]
        return undone
