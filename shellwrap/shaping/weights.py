"""Every amount that decides how much is shown. Sizes are in tokens unless they say otherwise.

A recall costs the agent as much as 2,000 shown tokens, which is why these are generous.
"""

# Answers
WHOLE_ANSWER = 3000  # an answer up to this size is not cut
CUT_ANSWER = 1500  # what is shown of a longer one
WHOLE_CONTEXT = 6000  # for hits with the context that the agent asked for, which is a read
SIGNIFICANT_END = 0.7  # the share of a ranking's top, or of any other answer's start
OTHER_PARTS = 0.85  # at most, for a report's summaries and an outline's outer levels
SAMPLE = 150  # at each end of rows that differ only in their numbers
DATA_SHARE, REPORT_SHARE = (
    0.05,
    0.25,
)  # from which JSON in an output, or a failed one, is its answer
FEW_ROWS = 20  # a kind of row with no more members is rare, and comes whole
MOST_KINDS = 25  # of row; text with more has no kinds

# Routine lines
CROWD = 8  # lines of one template
COUNTER_CROWD = 100  # lines that differ only by a counter
LEAST_ROUTINE = 120  # with fewer in all, routine lines stay
FILTERED_ROUTINE = 1000  # where the agent's own filter or limit may be after just such lines
CHATTER = 500  # a test run or a build may print this much in crowds, for debugging
LEAST_ROUTINE_GAP = 14  # and with fewer in a run
LEAST_SIGNS = 5  # passing tests or steps of progress that show a test run or a build

# No confetti
LEAST_GAIN = 300
LEAST_SHARE = 0.25
LEAST_GAP = 5  # lines
COSTLY_GAP = 150  # a gap of fewer lines stays if they are this long
MOST_MARKERS = 13  # past this, a stretch of scattered lines gets one marker

# Evidence
ALL_CAUSES = 1400  # which markers, lists and the verdict bring to about 1,500
FULL_CAUSES = 0.45  # of that, spent on causes in full; each later one gets its gist
WHOLE_CAUSE = 200  # a failure up to this size loses only library frames
ONE_CAUSE = 400
LONE_CAUSE = 900  # if there is room
APART = 20  # for a line with a gap beside it, which takes a marker or is closed
SIDE_WARNINGS = 250  # beside errors or tests, which are the point
FEW_FINDINGS = 40  # up to this many errors, each message is wanted
MANY_PLACES = 4  # paragraphs that start alike, which make a report of a tool with no known form
LIST_OF_OTHERS = 15  # set aside for each cause's count and names
NAMES, PLACES, LAST_NAMES = 200, 100, 600  # characters of a list of the tests or places left out
WIDE_LINE, GIST_LINE = 500, 240  # characters

# How alike two failures are
TRAITS = (1, 1, 1, 1, 0.5)  # for the same origin, message, name, difference and check
NEW_CAUSE = 0.7  # below this from all that show, a failure is worth showing in full
ALIKE = 1.0  # from this on, it is counted with the one that it resembles
SAME_CAUSE = 3.0  # and from this on, it is left out however few are shown
LIKENESS_STEP = 0.3  # by which that limit falls with each failure shown
LIKELY_CAUSE = 1.4  # and where it stops falling
USUAL, USUAL_WORTH = 0.8, 0.2  # a word that this share of the failures has, and what it counts

# A failed job's log
JOB_LOG = 1000  # of lines that are neither routine nor evidence
JOB_KINDS = 40  # of such lines
PASSAGES = 1400

# What a line of a job's log is worth, on a scale of about 100
TITLE, ERROR, FINDING, TROUBLE, WARNING, END = 96, 90, 88, 78, 55, 85
DETAIL_LOSS = 10  # from a failure's gist to the rest of it
REPEAT_LOSS = 30  # for a cause that another passage shows
NEAR = 10  # kinds of line from the end, past which worth falls
SURE_FALL, UNSURE_FALL = 3, 15  # for each doubling of that distance
ABOVE_LOSS, BELOW_LOSS = 12, 28  # from a line to its neighbours
ABOVE_FALL, BELOW_FALL = 1.5, 0.5  # with each further line
ROUTINE_FALL = 10  # with each routine line
CROWD_LOSS = 15  # for one of many plain lines alike
LONG_LINE_LOSS = 6  # for each doubling of a line's length

# A command that runs on
NEWS = 300  # the least room for a segment
