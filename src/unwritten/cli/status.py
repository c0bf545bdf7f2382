"""Exit statuses."""

DONE = 0
BROKEN = 1  # a rule is broken, or no solution exists
BAD_INPUT = 2
OUT_OF_TIME = 3
INTERRUPTED = 130  # as a shell reports SIGINT
PIPE_CLOSED = 141  # and SIGPIPE
