"""Score each line of a report by how likely the reader is to need it."""

from __future__ import annotations

import math
from collections import Counter, defaultdict

from shellwrap.shaping import marks, templates
from shellwrap.shaping.blocks import ATTACHED, CHANGE, Block, Row, test_name
from shellwrap.shaping.lines import tokens
from shellwrap.shaping.marks import Mark

K: dict = {}
ESSENTIAL = 60  # lines from this score on may use the whole budget; the rest is context
FULL_EXAMPLES = 2  # a cause with no more blocks than this has each of them shown
QUIET = (Mark.BLANK, Mark.PASS, Mark.PROGRESS, Mark.LIBRARY)
SURE = (Mark.TITLE.value, Mark.ERROR.value, Mark.FRAME.value, "expected against actual")
ON_FAILURE = {Mark.TITLE: 92, Mark.ERROR: 90, Mark.FINDING: 82, Mark.TROUBLE: 76, Mark.WARNING: 64}
ON_SUCCESS = {Mark.TITLE: 86, Mark.ERROR: 84, Mark.FINDING: 70, Mark.TROUBLE: 66, Mark.WARNING: 70}


def rank_blocks(rows: list[Row], blocks: list[Block], failed: bool) -> None:
    causes: dict[tuple[Mark, str], list[Block]] = defaultdict(list)
    recaps = find_recaps(blocks)
    for block in blocks:
        if block not in recaps:
            causes[block.lead.mark, block.cause].append(block)
    variants = Counter((mark, group[0].kind) for (mark, _), group in causes.items())
    has_errors = any(block.lead.mark in (Mark.TITLE, Mark.ERROR) for block in blocks)
    seen: Counter[tuple[Mark, str]] = Counter()
    rest: dict[tuple[Mark, str], list[Block]] = defaultdict(list)
    examples: dict[tuple[Mark, str], Block] = {}
    for (mark, cause), group in causes.items():
        kind = mark, group[0].kind
        score = float((ON_FAILURE if failed else ON_SUCCESS)[mark])
        if any(row.mark in (Mark.FRAME, Mark.LIBRARY) for row in group[0].rows[1:12]):
            score += 0 if mark is Mark.WARNING else (94 - score) / 2  # it has a stack trace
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
        shown = shown if cause or mark is not Mark.TITLE else 6  # bare names of failed tests
        for block in group[:shown]:
            rank_block(rows, block, score - min(turn, 6), detail=block is group[0] and turn < 3)
        for block in group[shown:]:
            rank_block(rows, block, 36, detail=False)
        examples[kind] = group[:shown][-1]
        count_alike(examples[kind], group[shown:], "more like this")
    for kind, others in rest.items():
        count_alike(examples[kind], others, "similar")
    for recap, original in recaps.items():
        is_shown = original.lead.score >= ESSENTIAL
        recap.lead.is_repeat = True
        recap.lead.offer(49 if is_shown else 30, "names a failure that is reported in full")


def find_recaps(blocks: list[Block]) -> dict[Block, Block]:
    """One-line mentions of a failed test, each with the block that reports it in full."""
    titled = [(block, test_name(block.lead.body)) for block in blocks if block.lead.mark is Mark.TITLE]
    reports = {name: block for block, name in reversed(titled) if name and block.has_body}
    return {block: reports[name] for block, name in titled if not block.has_body and name in reports}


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
    for row in block.rows:
        row.is_repeat = score < ESSENTIAL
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
    changes = 0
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
            row.offer(base - 47 - min(distance, 40) / 3, row.mark.value)
        elif CHANGE.match(row.body) and block.lead.mark is not Mark.WARNING:
            changes += 1
            row.offer(score - 4 - changes * (1 if detail else 4), "expected against actual")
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
            for row in group:
                row.is_routine = True
            rank_crowd(group, sizes[family], score, is_alone=len(groups) == 1)
            continue
        texts = set()
        for row in group:
            if row.mark not in QUIET and not row.is_repeat and id(row) not in in_blocks:
                row.offer(score - (20 if row.body in texts else 0), "rare line")
                texts.add(row.body)


def rank_crowd(group: list[Row], size: int, score: float, is_alone: bool) -> None:
    plain = [row for row in group if row.mark is Mark.PLAIN]
    for row in plain:
        row.offer(score - 22 - 2 * math.log2(size), "one of many alike")
    if plain and size >= 20:
        plain[0].offer(score - 8, "first of many alike")
        plain[0].line.note = plain[0].line.note or f"{size - 1} more like this" * (not is_alone)
        records = [templates.fields(row.body) for row in plain]
        width = Counter(map(len, records)).most_common(1)[0][0]
        even = [at for at, record in enumerate(records) if len(record) == width]
        for turn, at in enumerate(templates.odd_records([records[at] for at in even])[:8]):
            plain[even[at]].offer(score - turn, "differs from the lines like it")


def rank_surroundings(rows: list[Row], blocks: list[Block]) -> None:
    """What stands around an error often explains it, until routine lines resume."""
    spans = [b for b in blocks if b.lead.score >= ESSENTIAL and b.lead.mark is not Mark.WARNING]
    ends = {id(block.rows[-1]): block.lead.score - 28 for block in spans}
    starts = {id(block.lead): block.lead.score - 32 for block in spans}
    for ordered, sources, decay in ((rows, ends, K.get("fd", 0.5)), (rows[::-1], starts, K.get("bd", 2))):
        score = 0.0
        for row in ordered:
            if row.mark in (Mark.PASS, Mark.PROGRESS):
                score -= 12
            elif row.mark is not Mark.BLANK and score > 0:
                is_dull = row.is_routine or row.is_repeat or row.mark is Mark.LIBRARY
                score -= decay + K.get("dull", 1) * is_dull
                row.offer(score - 14 * is_dull, "near an error")
            score = max(score, sources.get(id(row), 0))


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


def rank_ends(rows: list[Row], head: int, tail: int) -> None:
    worded = [row for row in rows if row.mark is not Mark.BLANK]
    for side, score, why in ((worded[:head], 50.0, "head"), (worded[::-1][:tail], 66.0, "tail")):
        for row in side:
            if row.mark not in QUIET:
                row.offer(score - 14 * row.is_repeat - 8 * row.is_routine * (why == "tail"), why)
            score -= tokens(row.body) / 7
    if tail and worded and worded[-1].mark not in (Mark.SOURCE, Mark.LIBRARY):
        worded[-1].offer(97, "last line")


def favour_late(rows: list[Row]) -> None:
    """In a long run, what ended it stands near the end. Passing tests put no distance between."""
    seen: set[str] = set()
    distance = 0.0
    for row in reversed(rows):
        if row.mark not in (Mark.BLANK, Mark.PASS) and not row.is_repeat:
            distance += K.get("rep", 0.1) if row.family in seen or row.mark in QUIET else 1
            seen.add(row.family)
        is_sure = row.why in SURE or row.why == "verdict" and marks.TROUBLE.search(row.body.lower())
        steepness = K.get("sure", 5) if is_sure else K.get("unsure", 9)
        if row.score:
            row.score = max(1, row.score - steepness * math.log2(max(1, distance / K.get("d0", 30))))
