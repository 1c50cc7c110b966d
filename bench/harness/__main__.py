"""Times Eckart and its peers in turns, and checks both answers against the true values."""

import argparse
import fnmatch
import json
import os
import shutil
import sys
from dataclasses import asdict
from pathlib import Path

from harness import report
from harness.contenders import RunError
from harness.rounds import measure, serial_share
from harness.workload import discover


def positive(text: str) -> int:
    """Parses a count of at least 1."""
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def executable(text: str) -> Path:
    """Finds a program, which will be run from another folder."""
    if not (path := shutil.which(text)):
        raise argparse.ArgumentTypeError(f"{text} is not a program")
    return Path(path).absolute()


def configure(threads: int, avx2: bool) -> None:
    """Sets the environment that every contender inherits."""
    for name in ("GOMAXPROCS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "POLARS_MAX_THREADS"):
        os.environ[name] = str(threads)
    if avx2:
        # Held to Haswell, OpenBLAS can crash on a CPU with a larger cache unless it is told of a small one.
        os.environ.update(ECKART_KERNEL="avx2", OPENBLAS_CORETYPE="Haswell", OPENBLAS_L2_SIZE="512")
        os.environ.update(MKL_ENABLE_INSTRUCTIONS="AVX2")


def main() -> int:
    """Returns 1 if a contender failed or a workload has no ratio."""
    known = discover()
    processors = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__, epilog=f"workloads: {', '.join(known)}")
    parser.add_argument("workloads", nargs="*", default=["*"], help="names or patterns (default: all)")
    parser.add_argument("--rounds", type=positive, default=5, help="timed runs of each contender (default: 5)")
    parser.add_argument("--threads", type=positive, default=processors, help="for every contender (default: all)")
    parser.add_argument("--avx2", action="store_true", help="hold Eckart, OpenBLAS and MKL to AVX2")
    parser.add_argument("--before", type=executable, metavar="PROGRAM", help="also time this build of eckart")
    parser.add_argument("--serial", action="store_true", help="time Eckart alone, on one thread and on all")
    parser.add_argument("--prepare", action="store_true", help="make the inputs and true values, and time nothing")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    args = parser.parse_args()
    for pattern in args.workloads:
        if not fnmatch.filter(known, pattern):
            parser.error(f"no workload matches {pattern}; there are {', '.join(known)}")
    chosen = [known[name] for name in dict.fromkeys(n for p in args.workloads for n in fnmatch.filter(known, p))]

    for workload in chosen:
        workload.true_values()
    if args.prepare:
        return 0

    configure(args.threads, args.avx2)
    if args.serial:
        if args.threads < 2:
            parser.error("--serial needs at least two threads")
        for workload in chosen:
            one, many, share = serial_share(workload, args.threads, args.rounds)
            print(f"{workload.name:<18} {report.duration(one):>9} {report.duration(many):>9} {share:>6.0%} serial")
        return 0
    machine = report.machine(args.threads)
    print(*(f"{key + ':':<11}{value}" for key, value in machine.items()), "", report.HEADING, sep="\n", flush=True)
    results = []
    for workload in chosen:
        try:
            results.append(measure(workload, args.rounds, args.before))
        except RunError as error:
            print(f"{workload.name}: {error}", file=sys.stderr)
        else:
            print(report.table(results[-1]), flush=True)
    if args.json:
        summary = {"machine": machine, "rounds": args.rounds, "results": [asdict(r) for r in results]}
        args.json.write_text(json.dumps(summary, indent=2) + "\n")
    return int(len(results) < len(chosen) or not all(r.ratio if r.peers else r.ours.seconds for r in results))


if __name__ == "__main__":
    sys.exit(main())
