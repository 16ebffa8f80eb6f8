"""Runs a command, and prints its seconds and its peak memory in bytes.

Linux counts the parent's memory in a child's peak, so the parent is this small process.
"""

import os
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    print(time.perf_counter() - start, 1024 * usage.ru_maxrss)
    sys.exit(os.waitstatus_to_exitcode(status))
