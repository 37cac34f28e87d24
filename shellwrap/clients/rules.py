"""What an agent is told, so that it works with shellwrap and spends fewer tokens."""

RULES = """\
Shell output is shortened by shellwrap. Errors, verdicts and requested ranges stay; \
[brackets] mark what was left out.
- To see a gap, run `shellwrap recall ID` (add `--lines A-B` or `--grep RE`). \
Don't re-run a command to see more, and don't pipe it through `tail` or `head`.
- Locate with a search, then read only the range you need. A large file gives an outline.
- Compute over data (jq, wc, a script) instead of reading it.
- Batch independent calls in one turn.
- A refused file stays refused; programs may still use it.
- Answer briefly, without restating output.
- Never skip tests or other verification to save tokens.
"""

CODE = """\
Before writing code, stop at the first yes:
1. Can the task do without it?
2. Does the standard library do it?
3. Does the platform?
4. Does an installed dependency?
Otherwise write the least that works. Never trade away validation, security or accessibility.
"""
