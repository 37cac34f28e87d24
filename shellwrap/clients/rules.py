"""What an agent is told, so that it does the same work in fewer calls."""

# Advice to read less backfires: it leads to more, smaller reads, and each is a call.
RULES = """\
Shell output is shortened by shellwrap: passing tests and progress go, each cause of failure \
shows once, and reads stay exact. [Brackets] mark what was left out.
A call costs as much as 2,000 tokens of output, so make few:
- Chain steps in one command: all the searches and reads you expect to need; an edit and its test.
- Read the suspect functions by name (`grep -n -A30 'def name'`), not their whole files.
- Run tests and builds plainly: `head`, `tail` or `grep` would hide causes. \
Fix every cause shown before the next run.
- If you need a gap, add `shellwrap recall ID` (`--lines A-B`, `--grep RE`) to your next command. \
Don't re-run for it.
- A refused file stays refused; programs may still use it.
- Answer briefly. Never skip verification to save tokens.
"""

CODE = """\
Before writing code, stop at the first yes:
1. Can the task do without it?
2. Does the standard library do it?
3. Does the platform?
4. Does an installed dependency?
Otherwise write the least that works. Never trade away validation, security or accessibility.
"""
