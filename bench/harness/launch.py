"""Runs a command, and writes its seconds and peak resident bytes to a file.

A child's peak counts the size of the process that started it, so this one is
kept apart from the harness, and small.
"""

import os
import sys
import time

RSS_UNIT = 1 if sys.platform == "darwin" else 1024

if __name__ == "__main__":
    report, *command = sys.argv[1:]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    seconds = time.perf_counter() - start
    with open(report, "w") as file:
        print(seconds, usage.ru_maxrss * RSS_UNIT, file=file)
    sys.exit(os.waitstatus_to_exitcode(status))
