"""Score a report's blocks: one full example of each cause, and a count of the others."""

from __future__ import annotations

import math
from collections import defaultdict

from shellwrap.shaping import forms
from shellwrap.shaping.blocks import ATTACHED, CHANGE, Block, test_name, title_name
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.rows import Row, is_place
from shellwrap.shaping.scores import ESSENTIAL, QUIET

ON_FAILURE = {Mark.TITLE: 92, Mark.ERROR: 90, Mark.FINDING: 82, Mark.TROUBLE: 82, Mark.WARNING: 64}
ON_SUCCESS = {Mark.TITLE: 86, Mark.ERROR: 84, Mark.FINDING: 70, Mark.TROUBLE: 66, Mark.WARNING: 70}
REPEAT, VARIANT = 46, 44
FULL_EXAMPLES = 2  # a cause with no more failed tests than this has each of them shown
BARE_NAMES = 6  # failed tests with no message that are shown as lines of their own


def leads(blocks: list[Block], failed: bool, is_clean: bool) -> dict[Mark, int]:
    """The score of a first example, by what it starts with."""
    scores = dict(ON_FAILURE if failed else ON_SUCCESS)
    if is_clean:  # passing tests may well log failures
        scores[Mark.TROUBLE] -= 14
    if failed and not any(block.lead.mark in (Mark.TITLE, Mark.ERROR) for block in blocks):
        scores[Mark.WARNING] += 14  # warnings may be what failed it
    return scores


def rank(rows: list[Row], blocks: list[Block], scores: dict[Mark, int]) -> None:
    recaps = find_recaps(blocks)
    kinds: dict[tuple[Mark, str], dict[str, list[Block]]] = defaultdict(dict)
    for block in blocks:
        if block not in recaps:
            kinds[block.lead.mark, block.kind].setdefault(block.cause, []).append(block)
    for (mark, _), causes in kinds.items():
        rank_kind(rows, list(causes.values()), mark, scores[mark])
    firsts = {row.family: row for row in reversed(rows) if row.mark is Mark.ERROR}
    for row in firsts.values():
        if row.is_repeat:  # wherever it stands, an error of a new kind is news
            row.offer(ESSENTIAL + 10, Mark.ERROR.value)
    names = {title_name(block.lead.body) for block in blocks if block.lead.mark is Mark.TITLE}
    for row in rows if len(names) > BARE_NAMES else ():
        if row.mark is Mark.PLAIN and row.indent and title_name(row.body) in names:
            row.is_repeat = True  # a closing list of the failures
    for recap, original in recaps.items():
        recap.lead.is_repeat = True
        recap.lead.offer(30 if original.lead.is_repeat else 50, "names a failure reported in full")


def rank_kind(rows: list[Row], causes: list[list[Block]], mark: Mark, score: float) -> None:
    """`causes` differ only in their values, so the first few stand for the rest."""
    if causes[0][0].has_stack and mark is not Mark.WARNING:
        score += (94 - score) / 2
    count = variants_shown(mark, len(causes))
    for turn, group in enumerate(causes[:count]):
        shown = 1
        if mark is Mark.TITLE:
            shown = len(group) if len(group) <= FULL_EXAMPLES else 1
            shown = shown if group[0].cause else BARE_NAMES
        for block in group[:shown]:
            rank_block(rows, block, score - min(turn, 6), detail=block is group[0] and turn < 3)
        for block in group[shown:]:
            rank_block(rows, block, REPEAT, detail=False)
        example = group[:shown][-1]
        count_alike(example, group[shown:], "more like this")
    others = [block for group in causes[count:] for block in group]
    for turn, block in enumerate(others, count):
        rank_block(rows, block, VARIANT - math.log2(turn), detail=False)
    count_alike(example, others, "similar")


def find_recaps(blocks: list[Block]) -> dict[Block, Block]:
    """One-line mentions of a failed test, each with the block that reports it in full."""
    titled = [
        (block, test_name(block.lead.body)) for block in blocks if block.lead.mark is Mark.TITLE
    ]
    reports = {name: block for block, name in reversed(titled) if name and block.has_body}
    return {
        block: reports[name] for block, name in titled if not block.has_body and name in reports
    }


def variants_shown(mark: Mark, variants: int) -> int:
    """How many causes that differ only in their values get an example each."""
    if mark in (Mark.WARNING, Mark.TROUBLE):
        return variants if variants <= 5 else 2
    return variants if variants <= 12 else 4


def count_alike(example: Block, others: list[Block], word: str) -> None:
    """Note under the example how many more there are, and the names or places that fit."""
    count = sum(block.lead.line.alike for block in [example, *others]) - 1
    if count < 1 or not others or not (example.has_body or " " in example.lead.body.strip()):
        return
    room = 100 if example.lead.mark in (Mark.WARNING, Mark.TROUBLE) else 320
    labels, last_file = [], ""
    own = example.label(example)
    for label in dict.fromkeys(block.label(example) for block in others):
        if label in ("", own):
            continue
        file, _, number = label.rpartition(":")
        short = f":{number}" if file and file == last_file and number.isdigit() else label
        last_file, room = file, room - len(short) - 2
        labels.append(short if room > 0 else "…")
        if room <= 0:
            break
    anchor = (example.message or [example.lead])[0].line
    note = f"{count} {word}" + (f": {', '.join(labels)}" if labels else "")
    anchor.note = f"{anchor.note}; {note}" if anchor.note else note


def rank_block(rows: list[Row], block: Block, score: float, detail: bool) -> None:
    why = block.lead.mark.value if score >= ESSENTIAL else "same cause as one above"
    block.lead.offer(score, why)
    for row in block.rows:
        row.is_repeat = score < ESSENTIAL
    is_minor = block.lead.mark is Mark.WARNING
    for turn, row in enumerate(block.message):
        row.offer(score - 1 - min(turn, 30) * (0.8 if detail else 2), why)
    places = [row for row in block.rows if row.mark is Mark.FRAME or is_place(row)]
    firsts = {place_of(row): row for row in reversed(places)}  # recursion repeats a place
    frames = [row for row in places if firsts[place_of(row)] is row]
    for turn, row in enumerate(frames):
        from_edge = min(turn, len(frames) - 1 - turn)
        row.offer(score - 2 - from_edge * (8 if detail else 30), Mark.FRAME.value)
    rank_heading(rows, block, score - 1)
    anchor = block.rows.index(block.message[0]) if block.message else 0
    said: set[str] = set()
    changes = 0
    for at, row in enumerate(block.rows):
        distance = abs(at - anchor)
        base = score - (0 if detail and not is_minor else 18)
        if is_said := row.family in said and row.mark not in ATTACHED:
            base -= 14
        said.add(row.family)
        if row.mark is Mark.POINTED:
            row.offer(base - 14 - min(distance, 20), row.mark.value)
        elif row.mark is Mark.FUNCTION:
            row.offer(rows[block.start + at + 1].score - 1, row.mark.value)
        elif row.mark is Mark.SOURCE:
            near = block.lead.mark is not Mark.TITLE and distance < 7
            row.offer(base - (22 if near else 42) - distance / 2, row.mark.value)
        elif row.mark in QUIET or (row.mark is Mark.FRAME and firsts[place_of(row)] is not row):
            row.offer(base - 47 - min(distance, 40) / 3, row.mark.value)
        elif CHANGE.match(row.body) and block.lead.mark is not Mark.WARNING:
            changes += 1
            row.offer(score - 4 - changes * (1 if detail else 4), "expected against actual")
        elif at < anchor:
            row.offer(base - (16 if at < 3 else 40) - distance / 2, "context of a failure")
        elif row.mark is Mark.ERROR and not row.body.startswith("E "):
            row.offer(base - (30 if is_said else 6), row.mark.value)
        else:
            row.offer(base - 14 - 5 * math.log2(1 + distance / 2), "detail of a failure")


def place_of(row: Row) -> str:
    return found[0] if (found := forms.PLACE.search(row.body)) else row.body


def rank_heading(rows: list[Row], block: Block, score: float) -> None:
    """The line above that says which file or test a block is about."""
    lead = block.lead
    if lead.mark is Mark.TITLE:
        return
    above = rows[max(0, block.start - 200) : block.start][::-1]
    if lead.indent:
        parent = next((row for row in above if row.body and row.indent < lead.indent), None)
        if parent:
            parent.offer(score, "heading of a diagnostic")
    if not any(map(is_place, block.rows[:6])):
        for row in above[:4]:
            if not row.body:
                break
            if is_place(row):
                row.offer(score, "place of a diagnostic")
                break
