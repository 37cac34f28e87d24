"""What the proxy has seen since it started, as a page and as one line."""

from __future__ import annotations

import time

from shellwrap.history.calls import Call
from shellwrap.proxy.conversations import Conversation, Conversations
from shellwrap.reports import billed, page, words
from shellwrap.reports.sheets import Chart, Column, Document, Line, Sheet

REFRESH_SECONDS = 2
MOST_SHOWN = 40  # conversations
ID_LENGTH = 8  # the end of a session's id, since some begin with the time
SERIES = (("from the cache", "sent"), ("not cached", "warning"), ("spared", "saved"))
NOTHING = "No model call has been billed through the proxy."
FOOTNOTE = f"{billed.FOOTNOTE} A batch trims stale results, and pays to write the cache anew."


def headline(conversations: Conversations) -> str:
    totals = conversations.totals
    return billed.sentence(totals) if totals.calls else NOTHING


def render(conversations: Conversations) -> str:
    active = [one for one in conversations.recent if one.calls]
    shown = sorted(active, key=lambda one: -one.calls[-1].at)[:MOST_SHOWN]
    older = len(active) - len(shown)
    notes = [f"and {words.counted(older, 'earlier conversation')}"] if older else []
    usage = ["Input", "Written", "Read", "Output", "Cached", "Cost"]
    work = ["Calls", "Shaped", "Batches", "Recalls", "Net saving"]
    sheets = [
        Sheet("Billed tokens", usage, [*map(usage_line, shown)], notes=notes),
        Sheet("Conversation", work, [*map(work_line, shown)], notes=notes),
    ]
    charts = [*map(chart, shown)]
    document = Document(headline(conversations), conversations.notices, sheets, FOOTNOTE, charts)
    return page.render(document, "shellwrap proxy", REFRESH_SECONDS)


def title(conversation: Conversation) -> str:
    parts = conversation.name.removesuffix(" main").split()
    return words.label(" ".join(part[-ID_LENGTH:] for part in parts))


def usage_line(conversation: Conversation) -> Line:
    totals, usage = conversation.totals, conversation.totals.usage
    tokens = (usage.input, usage.cache_write + usage.cache_write_1h, usage.cache_read, usage.output)
    cost = "-" if totals.dollars is None else words.money(totals.dollars)
    cells = [*map(words.short, tokens), words.percent(totals.hit_share), cost]
    return Line(title(conversation), cells)


def work_line(conversation: Conversation) -> Line:
    calls, report = conversation.calls, conversation.totals.report()
    counts = [
        len(calls),
        sum(call.shaped for call in calls),
        sum(bool(call.trimmed) for call in calls),
        sum(call.recalls for call in calls),
    ]
    saving = words.percent(report["saved_share"])
    if report["saved_dollars"] is not None:
        saving = f"{words.money(report['saved_dollars'])}, {saving}"
    return Line(title(conversation), [*(f"{count:,}" for count in counts), saving])


def chart(conversation: Conversation) -> Chart:
    calls = conversation.calls
    heading = f"Context of {title(conversation)}, {words.label(calls[-1].model)}"
    return Chart(heading, SERIES, [*map(column, calls)])


def column(call: Call) -> Column:
    label = time.strftime("%H:%M:%S", time.localtime(call.at))
    label += f", {words.counted(call.trimmed, 'result')} trimmed" if call.trimmed else ""
    usage = call.usage
    return Column(label, (usage.cache_read, usage.context - usage.cache_read, call.spared))
