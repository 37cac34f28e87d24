"""Score each line of a report by how likely the reader is to need it."""

from __future__ import annotations

import math
from collections import Counter, defaultdict

from shellwrap.shaping import marks, templates
from shellwrap.shaping.blocks import ATTACHED, Block, Row
from shellwrap.shaping.marks import Mark

ESSENTIAL = 60  # lines from this score on may use the whole budget; the rest is context
FULL_EXAMPLES = 2  # a cause with no more blocks than this has each of them shown
QUIET = (Mark.BLANK, Mark.PASS, Mark.PROGRESS, Mark.LIBRARY)
ON_FAILURE = {Mark.TITLE: 92, Mark.ERROR: 90, Mark.FINDING: 82, Mark.TROUBLE: 76, Mark.WARNING: 64}
ON_SUCCESS = {Mark.TITLE: 86, Mark.ERROR: 84, Mark.FINDING: 70, Mark.TROUBLE: 66, Mark.WARNING: 70}


def rank_blocks(rows: list[Row], blocks: list[Block], failed: bool) -> None:
    causes: dict[tuple[Mark, str], list[Block]] = defaultdict(list)
    for block in blocks:
        causes[block.lead.mark, block.cause].append(block)
    variants = Counter((mark, group[0].kind) for (mark, _), group in causes.items())
    has_errors = any(block.lead.mark in (Mark.TITLE, Mark.ERROR) for block in blocks)
    seen: Counter[tuple[Mark, str]] = Counter()
    rest: dict[tuple[Mark, str], list[Block]] = defaultdict(list)
    examples: dict[tuple[Mark, str], Block] = {}
    for (mark, cause), group in causes.items():
        kind = mark, group[0].kind
        score = float((ON_FAILURE if failed else ON_SUCCESS)[mark])
        if mark is Mark.WARNING and failed and not has_errors:
            score += 14
        turn = seen[kind]
        seen[kind] += 1
        if turn >= variants_shown(mark, variants[kind]):
            rest[kind] += group
            for block in group:
                rank_block(rows, block, 44 - math.log2(turn), detail=False)
            continue
        shown = len(group) if mark is Mark.TITLE and len(group) <= FULL_EXAMPLES else 1
        shown = shown if cause else 6  # bare names of failed tests
        for block in group[:shown]:
            rank_block(rows, block, score - min(turn, 6), detail=block is group[0] and turn < 3)
        for block in group[shown:]:
            rank_block(rows, block, 36, detail=False)
        examples[kind] = group[:shown][-1]
        count_alike(examples[kind], group[shown:], "more")
    for kind, others in rest.items():
        count_alike(examples[kind], others, "similar")


def variants_shown(mark: Mark, variants: int) -> int:
    """How many causes that differ only in their values get an example each."""
    if mark in (Mark.WARNING, Mark.TROUBLE):
        return variants if variants <= 5 else 2
    return variants if variants <= 12 else 4


def count_alike(example: Block, others: list[Block], word: str) -> None:
    """Note under the example how many more there are, and the names or places that fit."""
    count = sum(block.lead.line.alike for block in [example, *others]) - 1
    if count < 1 or not others:
        return
    room = 100 if example.lead.mark in (Mark.WARNING, Mark.TROUBLE) else 320
    labels, last_file = [], ""
    for label in dict.fromkeys(filter(None, (block.label() for block in others))):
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
    is_minor = block.lead.mark is Mark.WARNING
    for turn, row in enumerate(block.message):
        row.offer(score - 1 - min(turn, 30) * (0.8 if detail else 2), why)
    frames = [row for row in block.rows if row.mark is Mark.FRAME or is_place(row)]
    for turn, row in enumerate(frames):
        from_edge = min(turn, len(frames) - 1 - turn)
        row.offer(score - 2 - from_edge * (8 if detail else 30), Mark.FRAME.value)
    rank_heading(rows, block, score - 1)
    anchor = block.rows.index(block.message[0]) if block.message else 0
    said: set[str] = set()
    for at, row in enumerate(block.rows):
        distance = abs(at - anchor)
        base = score - (0 if detail and not is_minor else 18)
        if row.family in said and row.mark not in ATTACHED:
            base -= 14
        said.add(row.family)
        if row.mark is Mark.POINTED:
            row.offer(base - 14 - min(distance, 20), row.mark.value)
        elif row.mark is Mark.SOURCE:
            near = block.lead.mark is not Mark.TITLE and distance < 7
            row.offer(base - (22 if near else 42) - distance / 2, row.mark.value)
        elif row.mark in QUIET:
            row.offer(base - 58 - min(distance, 40) / 4, row.mark.value)
        elif at < anchor:
            row.offer(base - (16 if at < 3 else 40) - distance / 2, "context of a failure")
        elif row.mark is Mark.ERROR and not row.body.startswith("E "):
            row.offer(base - 6, row.mark.value)
        else:
            row.offer(base - 14 - 5 * math.log2(1 + distance / 2), "detail of a failure")


def is_place(row: Row) -> bool:
    if row.mark in (Mark.LIBRARY, Mark.SOURCE, Mark.POINTED, Mark.NOTE):
        return False
    found = marks.PLACE.search(row.body)
    return bool(found and len(row.body) < len(found[0]) + 60 and not marks.LIBRARY.search(row.body))


def rank_heading(rows: list[Row], block: Block, score: float) -> None:
    """The line above that says which file or test a block is about."""
    lead = block.lead
    above = rows[max(0, block.start - 200) : block.start][::-1]
    if lead.indent and lead.mark is not Mark.TITLE:
        parent = next((row for row in above if row.body and row.indent < lead.indent), None)
        if parent:
            parent.offer(score, "heading of a diagnostic")
    if lead.mark is not Mark.TITLE and not any(map(is_place, block.rows[:4])):
        for row in above[:4]:
            if not row.body:
                break
            if is_place(row):
                row.offer(score, "place of a diagnostic")
                break


def rank_rare(rows: list[Row], blocks: list[Block], crowd: int, score: float) -> None:
    """Lines of no known kind: rare ones rank at `score`, and those of a crowd far below."""
    repeats = {id(row) for block in blocks if block.lead.score < ESSENTIAL for row in block.rows}
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if row.mark is not Mark.BLANK:
            groups[row.family].append(row)
    sizes = {family: sum(row.line.alike for row in group) for family, group in groups.items()}
    routine = sum(size for size in sizes.values() if size >= crowd)
    rare = sum(size for size in sizes.values() if size < crowd)
    if routine > 3 * rare and rare < 60:  # the few among many alike are the news
        score = max(score, ESSENTIAL + 4)
    in_blocks = {id(row) for block in blocks for row in block.rows if row.mark in ATTACHED}
    for family, group in groups.items():
        if sizes[family] >= crowd:
            rank_crowd(group, sizes[family], score)
            continue
        texts = set()
        for row in group:
            if row.mark not in QUIET and id(row) not in repeats and id(row) not in in_blocks:
                row.offer(score - (20 if row.body in texts else 0), "rare line")
                texts.add(row.body)


def rank_crowd(group: list[Row], size: int, score: float) -> None:
    plain = [row for row in group if row.mark is Mark.PLAIN]
    for row in plain:
        row.offer(score - 22 - 2 * math.log2(size), "one of many alike")
    if plain and size >= 20:
        plain[0].offer(score - 8, "first of many alike")
        plain[0].line.note = plain[0].line.note or f"{size - 1} more"
        records = [templates.fields(row.body) for row in plain]
        width = Counter(map(len, records)).most_common(1)[0][0]
        even = [at for at, record in enumerate(records) if len(record) == width]
        for turn, at in enumerate(templates.odd_records([records[at] for at in even])[:8]):
            plain[even[at]].offer(score - turn, "differs from the lines like it")


def rank_surroundings(rows: list[Row], blocks: list[Block]) -> None:
    """What stands just before and after an error often explains it."""
    for block in blocks:
        if block.lead.score < ESSENTIAL or block.lead.mark is Mark.WARNING:
            continue
        end = block.start + len(block.rows)
        sides = (rows[max(0, block.start - 6) : block.start][::-1], 32), (rows[end : end + 16], 26)
        for side, below in sides:
            for distance, row in enumerate(side):
                if row.mark in (Mark.PLAIN, Mark.FRAME, Mark.SOURCE):
                    row.offer(block.lead.score - below - 1.5 * distance, "near an error")


def rank_verdicts(rows: list[Row]) -> None:
    seen: Counter[str] = Counter()
    for row in reversed(rows):
        if row.mark is Mark.VERDICT:
            failing = bool(marks.TROUBLE.search(row.body.lower()))
            key = f"{failing}{row.family}"
            row.offer(96 - 2 * seen[key] if seen[key] < 6 else 40, "verdict")
            seen[key] += 1


def rank_ready(rows: list[Row]) -> None:
    ready = {row.family: row for row in rows if marks.READY.search(row.body.lower())}
    for row in ready.values():
        if row.mark is not Mark.PASS:
            row.offer(94, "ready line")


def rank_ends(rows: list[Row], head: int, tail: int, score: float) -> None:
    worded = [row for row in rows if row.mark is not Mark.BLANK]
    for turn, row in enumerate(worded[:head]):
        if row.mark not in QUIET:
            row.offer(score - 4 - 3 * turn, "head")
    for turn, row in enumerate(worded[::-1][:tail]):
        if turn == 0:
            row.offer(97, "last line")
        elif row.mark not in QUIET:
            row.offer(score + 8 - 3 * turn, "tail")


def favour_late(rows: list[Row]) -> None:
    """In a long run, what ended it stands near the end. Distance counts only unseen text."""
    seen: set[str] = set()
    distance = 0
    for row in reversed(rows):
        if row.mark not in QUIET and row.family not in seen:
            seen.add(row.family)
            distance += 1
        if row.score:
            row.score -= 8 * math.log2(max(1, distance / 40))
