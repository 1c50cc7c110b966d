"""Runs one Python peer of one workload for each line of the input, and prints its time and answer."""

import json
import resource
import sys

from harness.contenders import Peer, Stopwatch
from harness.launch import RSS_UNIT
from harness.workload import discover

if __name__ == "__main__":
    name, label = sys.argv[1:]
    workload = discover()[name]
    peer = next(c for c in (workload.ours, *workload.peers) if isinstance(c, Peer) and c.label == label)
    for _ in sys.stdin:
        watch = Stopwatch()
        values = peer.solve(workload.input.path(), watch)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT
        print(json.dumps({"seconds": watch.seconds, "values": values.tolist(), "peak_bytes": peak}), flush=True)
