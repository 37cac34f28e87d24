"""What the proxy has seen since it started, as a page and as one line."""

from __future__ import annotations

import time

from shellwrap.history.calls import Call
from shellwrap.proxy.conversations import Conversation, Conversations
from shellwrap.reports import billed, page, words
from shellwrap.reports.sheets import Chart, Column, Document, Line, Sheet

REFRESH_SECONDS = 2
MOST_SHOWN = 40  # conversations
LONG_ID, ID_END = 16, 8  # characters; some ids begin with the time
COLUMNS = (
    *("Calls", "Context", "Cache hits", "Input", "Cache write", "Cache read", "Output"),
    *("Cost", "Batches", "Recalls", "Net saving"),
)
SERIES = (("from the cache", "sent"), ("not cached", "warning"), ("spared", "saved"))
NOTHING = "No model call has been billed through the proxy."
FOOTNOTE = f"{billed.FOOTNOTE} A batch trims stale results, and pays to write the cache anew."


def headline(conversations: Conversations) -> str:
    totals = conversations.totals
    return billed.wording(totals.report()) if totals.calls else NOTHING


def render(conversations: Conversations) -> str:
    active = [one for one in conversations.recent.copy() if one.calls]
    shown = sorted(active, key=lambda one: -one.calls[-1].at)[:MOST_SHOWN]
    older = len(active) - len(shown)
    notes = [f"and {words.counted(older, 'earlier conversation')}"] if older else []
    sheets = [Sheet("Conversation", COLUMNS, [*map(line, shown)], notes=notes, leads=True)]
    charts = [*map(chart, shown)]
    document = Document(headline(conversations), conversations.notices, sheets, FOOTNOTE, charts)
    return page.render(document, "shellwrap proxy", REFRESH_SECONDS)


def title(conversation: Conversation) -> str:
    parts = conversation.name.removesuffix(" main").split()
    return words.label(" ".join(it if len(it) < LONG_ID else f"…{it[-ID_END:]}" for it in parts))


def line(conversation: Conversation) -> Line:
    calls, totals = conversation.calls, conversation.totals
    usage, report = totals.usage, totals.report()
    tokens = (usage.input, usage.cache_write + usage.cache_write_1h, usage.cache_read, usage.output)
    saving = words.percent(report["saved_share"])
    if totals.dollars is not None:
        saving = f"{words.money(totals.saved_dollars)}, {saving}"
    cells = [
        f"{len(calls):,}",
        words.short(calls[-1].usage.context),
        words.percent(totals.hit_share),
        *map(words.short, tokens),
        "-" if totals.dollars is None else words.money(totals.dollars),
        f"{sum(bool(call.trimmed) for call in calls):,}",
        f"{sum(call.recalls for call in calls):,}",
        saving,
    ]
    return Line(title(conversation), cells)


def chart(conversation: Conversation) -> Chart:
    calls = conversation.calls
    heading = f"Context of {title(conversation)}, {words.label(calls[-1].model)}"
    return Chart(heading, SERIES, [*map(column, calls)])


def column(call: Call) -> Column:
    label = time.strftime("%H:%M:%S", time.localtime(call.at))
    label += f", {words.counted(call.trimmed, 'result')} trimmed" if call.trimmed else ""
    usage = call.usage
    return Column(label, (usage.cache_read, usage.context - usage.cache_read, call.spared))
