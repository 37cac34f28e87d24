"""Cut a JSON document down to its structure, a sample and the items that differ."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, groupby

from shellwrap.shaping import forms, records
from shellwrap.shaping.lines import Line, Why, keep_all, size, tokens

Cut = tuple[int, int, str]  # start, end, note

MAX_DEPTH = 12  # deeper values are shown or cut whole
LONG_TEXT = 500  # characters that are shown of a much longer string
SPACE = re.compile(r"[\s,:]*")
DECODER = json.JSONDecoder(strict=False)
SKIMMER = json.JSONDecoder(strict=False, object_pairs_hook=bool)  # which builds no objects
BATCH = 2000  # items that are compared at a time
OUTCOME = re.compile(
    r"(?i)(?:^|_)(?:id|number|key|name|state|status|errors?|message|sha|ok|success|merged|warnings?)$"
    r"|^(?:html_|web_)?url$"
)


class Member:
    """An item of an array, or a key with its value, and where it stands in the text."""

    __slots__ = ("end", "key", "start", "value_start")

    def __init__(self, key: str, start: int, value_start: int, end: int) -> None:
        self.key = key
        self.start = start
        self.value_start = value_start
        self.end = end  # where the next member starts, or after the last one's value


def after_space(text: str, at: int) -> int:
    found = SPACE.match(text, at)
    return found.end() if found else at


def members_of(text: str, start: int) -> list[Member]:
    members, at = [], after_space(text, start + 1)
    while text[at] not in "]}":
        key, value_start = "", at
        if text[start] == "{":
            key, end = DECODER.raw_decode(text, at)
            value_start = after_space(text, end)
        end = SKIMMER.raw_decode(text, value_start)[1]
        following = after_space(text, end)
        end = end if text[following] in "]}" else following
        members.append(Member(key, at, value_start, end))
        at = following
    return members


def select(lines: list[Line], is_reply: bool, budget: int, least: float = 0) -> list[Line]:
    """Shape the JSON documents that make up at least this share of the lines. Returns the rest."""
    text = "\n".join(line.text for line in lines)
    starts = [0, *accumulate(len(line.text) + 1 for line in lines)]
    rest, at, attempts = [], 0, 0
    while at < len(lines):
        end = None
        if lines[at].text[:2].rstrip() in forms.JSON_STARTS and attempts < 50:
            end = end_of_document(text, starts[at])
            attempts += end is None
        last = bisect_right(starts, end - 1) if end else at + 1
        if end and end - starts[at] > 1000 and end - starts[at] > len(text) * least:
            document = lines[at:last]
            cuts = plan(text[starts[at] : end], size(document), budget, is_reply)
            apply(document, cuts)
        else:
            rest += lines[at:last]
        at = last
    return rest


def end_of_document(text: str, start: int) -> int | None:
    try:
        return SKIMMER.raw_decode(text, start)[1]
    except (ValueError, RecursionError):
        return None


def plan(text: str, cost: int, budget: int, is_reply: bool) -> list[Cut]:
    members = members_of(text, 0)
    keys = {member.key for member in members}
    if is_reply and "id" in keys and keys & {"url", "html_url", "web_url", "state", "created_at"}:
        return list(runs(members, [not is_outcome(member) for member in members], "keys"))
    return list(cuts_within(text, 0, budget // 2, 0)) if cost > budget else []


def is_outcome(member: Member) -> bool:
    is_small = member.end - member.start < 120 or "error" in member.key.lower()
    return is_small and bool(OUTCOME.search(member.key))


def cuts_within(text: str, start: int, budget: int, depth: int) -> Iterator[Cut]:
    if text[start] not in "[{" or depth > MAX_DEPTH:
        return
    members = members_of(text, start)
    is_array = text[start] == "["
    is_table = is_array or (len(members) > 50 and all(text[m.value_start] == "{" for m in members))
    unwanted = [not is_array and is_filler(member, text) for member in members]
    is_many = is_table and len(members) >= records.MIN_RECORDS
    is_long = is_many and tokens(text[start : members[-1].end]) > budget
    if chosen := sample(text, members, budget) if is_long else None:
        unwanted = [member not in chosen for member in members]
    unit = f"of {len(members)} items" if is_table else "keys with no value or only a link"
    cuts = list(runs(members, unwanted, unit if is_table else ""))
    yield from cuts
    for member, is_cut in zip(members, unwanted, strict=True):
        if not is_cut and is_long_text(member, text):
            left_out = member.end - member.value_start - LONG_TEXT
            yield member.value_start + LONG_TEXT - 20, member.end - 20, f"{left_out} chars"
        elif not is_cut and member.end - member.value_start > 200:
            yield from cuts_within(text, member.value_start, budget, depth + 1)


def sample(text: str, members: list[Member], budget: int) -> set[Member]:
    """Empty if no item can stand for another."""

    def items_of(batch: list[Member]) -> list[records.Record]:
        return [dict(records.flatten(DECODER.raw_decode(text, it.value_start)[0])) for it in batch]

    candidates = members[:BATCH]
    for at in range(BATCH, len(members), BATCH):
        batch = members[at : at + BATCH]
        candidates += [
            batch[n] for n in sorted(records.sample(items_of(batch), [1] * len(batch), 5))
        ]
    if records.are_comments(items := items_of(candidates)):
        return set()
    costs = [tokens(text[member.start : member.end]) for member in candidates]
    return {candidates[at] for at in records.sample(items, costs, budget)}


def is_long_text(member: Member, text: str) -> bool:
    is_long = text[member.value_start] == '"' and member.end - member.value_start > 2 * LONG_TEXT
    return is_long and not member.key.lower().startswith(records.COMMENT_KEYS)


def is_filler(member: Member, text: str) -> bool:
    """An empty value, or a link that only an API client would follow."""
    value = text[member.value_start : min(member.end, member.value_start + 200)].rstrip(", \t\r\n")
    if value in ("null", '""', "[]", "{}"):
        return True
    is_link = member.key.endswith("_url") and member.key not in ("html_url", "web_url")
    return member.key == "_links" or (is_link and "//api." in value)


def runs(members: list[Member], unwanted: list[bool], unit: str) -> Iterator[Cut]:
    for is_cut, run in groupby(zip(members, unwanted, strict=True), lambda pair: pair[1]):
        cut = [member for member, _ in run]
        if is_cut and cut[-1].end - cut[0].start > 60:
            yield cut[0].start, cut[-1].end, f"{len(cut)} {unit}" if unit else ""


def apply(lines: list[Line], cuts: list[Cut]) -> None:
    """Whole lines that a cut covers become a gap; within a line, a marker takes its place."""
    keep_all(lines, Why.ANSWER)
    cuts.sort(reverse=True)
    offset = 0
    for line in lines if cuts else ():  # a document that is shown whole is not touched
        text = line.text
        if cuts and cuts[-1][0] < offset and offset + len(text) < cuts[-1][1]:
            line.cut(Why.OVER_BUDGET)
            offset += len(text) + 1
            continue
        at = begin = offset + len(text) - len(text.lstrip())
        end, pieces, notes = offset + len(text), [], []
        while cuts and cuts[-1][0] < end:
            start, stop, note = cuts[-1]
            if start >= at:
                notes.append(note)
                pieces += [text[at - offset : start - offset], f"[cut {note}]".replace(" ]", "]")]
            at = max(at, min(stop, end))
            if stop > end:
                break
            cuts.pop()
        pieces.append(text[at - offset :])
        if at > begin and not any(pieces[::2]):
            line.cut(Why.OVER_BUDGET)
            line.note = ", ".join(filter(None, notes))
        else:
            line.shown, line.partial = "".join(pieces), at > begin
        offset = end + 1
