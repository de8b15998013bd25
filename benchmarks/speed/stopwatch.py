"""Run a command, and print its time, peak memory and output as JSON.

This is a process of its own because Linux starts a child's peak memory at its parent's.
"""

import json
import resource
import subprocess
import sys
import time

started = time.perf_counter()
child = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True)
seconds = time.perf_counter() - started
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
megabytes = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
print(json.dumps({"seconds": seconds, "megabytes": megabytes, "output": child.stdout}))
sys.exit(child.returncode)
