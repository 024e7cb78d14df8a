"""For each line on standard input, grades a file's rows and prints the CPU nanoseconds and how many had a verdict.

cells.py ASSAY score|score_many|evaluate
"""

import json
import pathlib
import sys
import time

from checkout import import_assay, read_rows


def cpu_nanoseconds() -> int:
    """Include the binary, whose clock Linux names after its process id."""
    lists = pathlib.Path("/proc/self/task").glob("*/children")
    children = [int(child) for listed in lists for child in listed.read_text().split()]
    return time.process_time_ns() + sum(time.clock_gettime_ns(~child << 3 | 2) for child in children)


def main() -> None:
    binary, mode = sys.argv[1:]
    assay = import_assay(binary)
    for line in sys.stdin:
        request = json.loads(line)
        rows = read_rows(pathlib.Path(request["cases"]))
        suite = assay.Suite(request["suite"])
        suite_file = pathlib.Path(request["cases"]).with_name("python.yaml")
        suite_file.write_text(request["suite"], encoding="utf-8")
        start = cpu_nanoseconds()
        if mode == "evaluate":
            results = assay.evaluate(rows, suite=suite_file, progress=False).results
        elif mode == "score_many":
            results = suite.score_many(rows)
        else:
            results = [suite.score(row) for row in rows]
        print(cpu_nanoseconds() - start, sum(result["passed"] is not None for result in results), flush=True)


if __name__ == "__main__":
    main()
