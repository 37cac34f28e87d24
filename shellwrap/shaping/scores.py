"""The scale on which a report's lines are ranked, and how much each kind of report may show.

Scores run from 0 to 100. They were set against recorded runs; see docs/savings.md.
"""

from shellwrap.shaping.marks import Mark

ESSENTIAL = 60  # lines from this score on may use the whole budget; the rest is context
QUIET = (Mark.BLANK, Mark.PASS, Mark.PROGRESS, Mark.LIBRARY)


class Plan:
    def __init__(
        self,
        budget: int,
        context: int,
        floor: int,
        rare: int,
        crowd: int,
        dull: int = 18,
        near: int = 0,
    ) -> None:
        self.budget = budget  # tokens for essential lines
        self.context = context  # lesser lines are added only up to this total
        self.floor = floor  # the lowest score worth showing
        self.rare = rare  # the score of a rare line
        self.crowd = crowd  # this many lines alike are routine
        self.dull = dull  # what a routine or repeated line loses beside an error
        self.near = near  # kinds of line from the end past which scores fall; 0 for no fall


FAILURE = Plan(budget=3000, context=550, floor=48, rare=54, crowd=6)
# Amid much text of no known kind, whole passages around the errors serve best.
LONG_FAILURE = Plan(budget=3000, context=1400, floor=5, rare=32, crowd=20, dull=0, near=10)
MIXED_FAILURE = Plan(budget=3000, context=1300, floor=20, rare=44, crowd=10, dull=2, near=30)
CLEAN_WORK = Plan(budget=1200, context=130, floor=48, rare=49, crowd=4)
UNKNOWN = Plan(budget=2500, context=2000, floor=48, rare=58, crowd=25)
LIVE = Plan(budget=800, context=150, floor=48, rare=52, crowd=4)


def within(tokens: int) -> Plan:
    """Show as much as fits, the likeliest first."""
    return Plan(budget=tokens, context=tokens, floor=1, rare=56, crowd=25)
