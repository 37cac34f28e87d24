"""Store what background processes print after their command has ended. The keeper runs this."""

from __future__ import annotations

import copy
import pickle
from collections.abc import Iterator

from shellwrap.engine.check import guard_for
from shellwrap.engine.intake import Intake
from shellwrap.request import Reader, Request
from shellwrap.runner import keeper
from shellwrap.store import runs


def leave_to(waiting: keeper.Keeper, request: Request) -> str:
    """Returns what to tell the reader."""
    unread, run_id = copy.copy(request), runs.reserve() if request.store else None
    unread.reader = Reader()
    waiting.hand_over(__name__, pickle.dumps((unread, run_id)))
    if run_id:
        recall = f"{request.reader.program} recall {run_id}"
        return f"[still running in the background; later output: {recall}]"
    return "[still running in the background; later output can't be stored, so redirect it]"


def masked(request: Request) -> Iterator[bytes]:
    intake = Intake(request, guard_for(request))
    for chunk in keeper.late_chunks():
        yield intake.feed(chunk) + intake.flush()
    yield intake.close()


def main() -> None:
    keeper.detach()
    try:
        with open(keeper.ORDERS, "rb") as orders:
            request, run_id = pickle.load(orders)
        if run_id:
            runs.append(run_id, masked(request))
    finally:
        for _ in keeper.late_chunks():  # whatever befalls the store, a server must be able to print
            pass


if __name__ == "__main__":
    main()
