"""Score a report's lines by how rare they are and where they stand."""

from __future__ import annotations

import math
from collections import Counter, defaultdict

from shellwrap.shaping import forms, marks, templates
from shellwrap.shaping.blocks import ATTACHED, Block
from shellwrap.shaping.lines import tokens
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.rows import Row
from shellwrap.shaping.scores import ESSENTIAL, QUIET

RARE, ODD = "rare line", "differs from the lines like it"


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
    is_log = not any(row.mark in (Mark.PASS, Mark.TITLE) for row in rows)
    in_blocks = {id(row) for block in blocks for row in block.rows if row.mark in ATTACHED}
    for family, group in groups.items():
        if sizes[family] >= crowd:
            for row in group:
                row.is_routine = True
            is_main = is_log and 0.15 * (routine + rare) < sizes[family] < 0.9 * (routine + rare)
            rank_crowd([row for row in group if not row.is_repeat], sizes[family], score, is_main)
            continue
        texts, shapes = set(), Counter[str]()
        for row in group:
            if row.mark not in QUIET and not row.is_repeat and id(row) not in in_blocks:
                shapes[shape := templates.numberless(row.body)] += 1
                is_known = row.body in texts or shapes[shape] > 3
                row.offer(score - (20 if is_known else 0), RARE)
                texts.add(row.body)


def rank_records(rows: list[Row]) -> None:
    """An odd line among short routine ones is likely a field, which needs its record's others."""
    odd = [at for at, row in enumerate(rows) if row.why in (ODD, RARE)]
    for at in odd:
        for side in (rows[max(0, at - 4) : at][::-1], rows[at + 1 : at + 3]):
            room, seen = 20, set()
            for row in side:
                room -= tokens(row.body)
                if room < 0 or not row.is_routine or row.family in seen:
                    break
                seen.add(row.family)
                if row.mark is Mark.PLAIN:
                    row.offer(rows[at].score - 2, "beside an odd line")


def rank_crowd(group: list[Row], size: int, score: float, is_counted: bool) -> None:
    plain = [row for row in group if row.mark is Mark.PLAIN]
    for row in plain:
        row.offer(score - 22 - 2 * math.log2(size), "one of many alike")
    if plain and size >= 20 and sum(row.line.alike for row in plain) > size / 2:
        if is_counted and plain[0].score < ESSENTIAL:
            plain[0].line.note = f"{size - 1} more like this"
        plain[0].offer(score - 4, "first of many alike")
        for turn, at in enumerate(templates.odd_lines([row.body for row in plain])[:8]):
            plain[at].offer(score - turn, ODD)


def rank_surroundings(rows: list[Row], blocks: list[Block], dull: int) -> None:
    """What stands around an error often explains it."""
    errors = [b for b in blocks if b.lead.score >= ESSENTIAL and b.lead.mark is not Mark.WARNING]
    below = {id(block.rows[-1]): block.lead.score - 28 for block in errors}
    above = {id(block.lead): block.lead.score - 14 for block in errors}
    exits = [block for block in errors if forms.EXIT.search(block.lead.body)]
    for block in exits:  # a step has ended, and what follows is another's
        below[id(block.rows[-1])] = -1
    if len(exits) > 1:  # the last one only sums the others up
        above[id(exits[-1].lead)] -= 20
    spread(rows, below, 0.5, dull, bonus=12)
    spread(rows[::-1], above, 2, dull, bonus=0)


def spread(rows: list[Row], sources: dict[int, float], decay: float, dull: int, bonus: int) -> None:
    """Carry each source's score on to the rows after it, until routine lines resume."""
    score, next_door = 0.0, 0
    for row in rows:
        if row.mark in (Mark.PASS, Mark.PROGRESS):
            score -= 12
        elif row.mark is not Mark.BLANK and score > 0:
            is_dull = row.is_routine or row.is_repeat or row.mark is Mark.LIBRARY
            score -= decay + is_dull
            loss = dull * (0.5 + is_dull / 2 + (row.is_repeat or row.mark is Mark.LIBRARY))
            row.offer(score + next_door * (not is_dull) - loss, "near an error")
            next_door = 0
        source = sources.get(id(row), 0)
        next_door = bonus if source > score else next_door
        score = 0 if source < 0 else max(score, source)


def rank_verdicts(rows: list[Row], is_long: bool) -> None:
    """In a long failed run, the good verdicts are those of earlier steps."""
    seen: Counter[str] = Counter()
    for row in reversed(rows):
        if row.mark is Mark.VERDICT:
            failing = bool(forms.TROUBLE.search(row.body.lower()))
            key = f"{failing}{row.family}"
            row.offer(
                (96 if failing or not is_long else 70) - 2 * seen[key] if seen[key] < 6 else 40,
                "verdict",
            )
            seen[key] += 1


def rank_ready(rows: list[Row]) -> None:
    ready = {row.family: row for row in rows if marks.READY.search(row.body.lower())}
    for row in ready.values():
        if row.mark is not Mark.PASS:
            row.offer(94, "ready line")


def rank_ends(rows: list[Row], head: int, tail: int) -> None:
    worded = [row for row in rows if row.mark is not Mark.BLANK]
    for side, score, why in ((worded[:head], 53.0, "head"), (worded[::-1][:tail], 66.0, "tail")):
        for row in side:
            if row.mark not in QUIET:
                row.offer(score - 20 * row.is_repeat - 8 * row.is_routine * (why == "tail"), why)
            score -= tokens(row.body) / 7
    for row in worded[-2:] if tail else ():
        if row.mark is Mark.ERROR:  # of many alike, the last may be the one that ended the run
            row.offer(ESSENTIAL + 10, "last error")
    if tail and worded and worded[-1].mark not in (Mark.SOURCE, Mark.LIBRARY):
        worded[-1].offer(97, "last line")


def favour_ends(rows: list[Row]) -> None:
    """Of much text with nothing to tell it apart, the start and the end read best."""
    for at, row in enumerate(rows):
        if row.score:
            row.score -= 12 * min(at, len(rows) - at) / len(rows)


def favour_late(rows: list[Row], blocks: list[Block], near: int) -> None:
    """In a long run, what made it fail stands near the end.

    Passing tests put no distance between the two, and a plain error suffers least from it.
    """
    sure = {
        id(row)
        for block in blocks
        if block.lead.mark in (Mark.TITLE, Mark.ERROR, Mark.FINDING)
        or (block.has_stack and block.lead.mark is not Mark.WARNING)
        for row in block.rows[:30]
    }
    seen: set[str] = set()
    distance = 0.0
    for row in reversed(rows):
        if row.mark not in (Mark.BLANK, Mark.PASS) and not row.is_repeat:
            distance += 0.1 if row.family in seen or row.mark in QUIET else 1
            seen.add(row.family)
        is_sure = id(row) in sure or (row.mark is Mark.VERDICT and row.score > 80)
        steepness = 3 if is_sure else 18
        if row.score:
            row.score = max(1, row.score - steepness * math.log2(max(1, distance / near)))


def favour_short(rows: list[Row]) -> None:
    """A long line takes the room of several."""
    for row in rows[:-3]:
        if row.score:
            row.score = max(1, row.score - 6 * math.log2(max(1, len(row.body) / 60)))
