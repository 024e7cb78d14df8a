"""Times the Python package beside a hand-written loop and Math-Verify, by the clock.

package.py ASSAY DATA_FOLDER SCRATCH_FOLDER
"""

import itertools
import logging
import pathlib
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

from checkout import import_assay, read_rows
from maths import FILES, math_verify_seconds

STANDARD_ROWS = 20_000
MATHS_ROWS = 1024
ROUNDS = 5


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def standard(suite_type: type, workload: pathlib.Path, scratch: pathlib.Path) -> None:
    cases = scratch / "package.jsonl"
    with cases.open("w") as file:
        subprocess.run([sys.executable, workload / "make_cases.py", str(STANDARD_ROWS)], stdout=file, check=True)
    rows = read_rows(cases)
    suite = suite_type((workload / "standard.yaml").read_text() + "read: {thinking: keep}\n")
    loop = [sys.executable, workload / "loop.py", cases, scratch / "loop.jsonl"]
    contenders = {
        "loop.py": lambda: subprocess.run(loop, check=True, capture_output=True),
        "score_many": lambda: suite.score_many(rows),
        "score_many, with json.loads of the file": lambda: suite.score_many(read_rows(cases)),
    }
    # In turn, so that a busy spell falls on them all.
    rounds = [[seconds(work) for work in contenders.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    print(f"Python, the standard workload, {STANDARD_ROWS} rows")
    for name, median in zip(contenders, medians, strict=True):
        print(f"  {name}: {median:.2f} s, {medians[0] / median:.1f} times as fast as the loop")


def maths(suite_type: type, data: pathlib.Path) -> None:
    replies = [row for name in FILES for row in read_rows(data / f"{name}.jsonl")]
    rows = list(itertools.islice(itertools.cycle(replies), MATHS_ROWS))
    suite = suite_type("checks: [{type: math}]")
    theirs = [math_verify_seconds(row) for row in rows]
    many = statistics.median(seconds(lambda: suite.score_many(rows)) for _ in range(ROUNDS))
    one = statistics.median(seconds(lambda row=row: suite.score(row)) for row in rows)
    their_one = statistics.median(theirs)
    print(f"Python, {MATHS_ROWS} maths replies; Math-Verify's time is CPU time")
    print(
        f"  score_many: {many * 1000:.0f} ms; Math-Verify: {sum(theirs):.1f} s, {sum(theirs) / many:.0f} times as long"
    )
    print(
        f"  score, the median: {one * 1e6:.0f} µs; Math-Verify: {their_one * 1e6:.0f} µs, {their_one / one:.0f} times"
    )


def main() -> None:
    binary, data, scratch = sys.argv[1], pathlib.Path(sys.argv[2]), pathlib.Path(sys.argv[3])
    logging.disable()
    suite_type = import_assay(binary).Suite
    standard(suite_type, data.parent.parent / "bench", scratch)
    maths(suite_type, data)


if __name__ == "__main__":
    main()
