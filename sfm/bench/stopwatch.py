"""Run a command, and print its wall time, CPU time and peak memory: `python -m sfm.bench.stopwatch COMMAND`.

Linux counts a parent's memory in the peak of each program that it starts, so this parent imports nothing big.
"""

import os
import sys
import time

if __name__ == "__main__":
    begun = time.perf_counter()
    child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
    _, status, used = os.wait4(child, 0)
    print(time.perf_counter() - begun, used.ru_utime + used.ru_stime, 1024 * used.ru_maxrss)
    sys.exit(os.waitstatus_to_exitcode(status))
