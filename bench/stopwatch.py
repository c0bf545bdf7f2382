"""Run a command under a time cap and write its cost to a file: stopwatch.py FILE SECONDS COMMAND...

This is a process of its own because a child's peak memory starts from its parent's, and the harness is large.
"""

import json
import os
import signal
import sys
import time


def main(report: str, cap: str, *command: str) -> None:
    start = time.perf_counter()
    child = os.posix_spawnp(command[0], command, os.environ, setpgroup=0)
    for stop in (signal.SIGALRM, signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: os.killpg(child, signal.SIGKILL))
    signal.setitimer(signal.ITIMER_REAL, float(cap))
    _, status, usage = os.wait4(child, 0)
    left, _ = signal.setitimer(signal.ITIMER_REAL, 0)
    cost = {
        "status": os.waitstatus_to_exitcode(status),
        "capped": left == 0,
        "wall": time.perf_counter() - start,
        "cpu": usage.ru_utime + usage.ru_stime,
        # Bytes on macOS, kilobytes elsewhere.
        "megabytes": usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
    }
    with open(report, "w", encoding="utf-8") as file:
        json.dump(cost, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
