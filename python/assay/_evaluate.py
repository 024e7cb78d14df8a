from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from . import _ledger, _run
from ._check import Checks, as_list, gather
from ._dataset import Dataset
from ._encode import Row, as_mapping, rows_of, to_text
from ._errors import EvaluationError, SuiteError
from ._functions import Functions
from ._result import Evaluation


def evaluate(
    data: Any = None,
    predict_fn: Callable[..., Any] | None = None,
    scorers: Checks = (),
    *,
    suite: str | os.PathLike[str] | None = None,
    judge: str | Mapping[str, Any] | None = None,
    concurrency: int | None = None,
    output: str | os.PathLike[str] | None = None,
    resume: bool = False,
    progress: bool | None = None,
    **settings: Any,
) -> Evaluation:
    """Get a reply to each case, or take the stored one, and score it.

    Args:
        data: A list of dicts, a DataFrame, the path of a file of cases, or a dataset from `load_dataset`.
        predict_fn: Is given a case's `inputs` as keywords, or its `input` as one argument, once for each attempt.
            It may be async. An exception is an error for that case. Without it, stored outputs are graded.
        scorers: The checks, such as `exact_match`, `contains(values=["refund"])` or a function under `@scorer`.
        suite: A suite file to start from. `scorers` add to its checks; other arguments replace its settings.
        judge: The model that judges ask, as in "openai:/gpt-5-mini", or all of a suite's `judge` settings.
        concurrency: How many calls are in flight. Unless it is above 1, plain functions run on this thread.
        output: A folder for the results, and for a journal of the calls as they are made.
        resume: Reuse the replies of an interrupted run in `output`, and the judgments of any earlier one.
        progress: Draw a bar on standard error. By default only in a terminal or a notebook.
        settings: Any other of a suite's, such as `gate`, `repeats`, `fields` and `group_by`.

    Raises:
        ValueError: The checks or the settings have mistakes. Nothing was run.
        EvaluationError: Results are missing.
    """
    if resume and output is None:
        raise ValueError("resume needs output, the folder in which the calls are kept")
    if predict_fn is not None and not callable(predict_fn):
        raise TypeError("predict_fn must be a function; give the checks as scorers=[…]")
    checks, own_scorers = gather([*as_list(settings.get("checks", ())), *as_list(scorers)])
    functions = Functions(predict_fn, own_scorers)
    settings = {
        **settings,
        "checks": checks or None,
        "judge": {"model": judge} if isinstance(judge, str) else judge,
        "concurrency": concurrency,
    }
    ledger = _ledger.open_ledgers[-1] if _ledger.open_ledgers else None
    plan = {
        "text": to_text({key: value for key, value in settings.items() if value is not None}),
        "path": suite and os.path.abspath(suite),
        "output": output and os.path.abspath(output),
        "resume": resume,
        "test": ledger.name if ledger else "evaluate",
        **_cases(data, functions, {check["name"] for check in checks if "name" in check}),
    }
    process, outcome = _run.run(plan, functions, progress=_run.is_watched() if progress is None else progress)
    if isinstance(data, Dataset) and outcome["version"] != data.version:
        raise EvaluationError(f"{data.name} was published again after it was loaded; load it again, or as NAME@HASH")
    entry = _ledger.Entry(process, outcome["record"])
    if ledger:
        ledger.entries.append(entry)
    return Evaluation(outcome, entry)


def _cases(data: Any, functions: Functions, check_names: set[str]) -> dict[str, str]:
    if data is None:
        return {}
    if isinstance(data, (str, os.PathLike)):
        return {"data": os.path.abspath(data)}
    rows = [as_mapping(row) for row in rows_of(data)]
    _refuse_clashes(rows, check_names)
    if isinstance(data, Dataset):
        return {"dataset": data.name}
    # The binary refuses an empty list too, so that a gate hears of it. No text would mean the suite's own cases.
    return {"rows": _run.to_lines(rows, functions) or "\n"}


def _refuse_clashes(rows: Iterable[Row], check_names: set[str]) -> None:
    """The binary refuses the name of an expectation that a check reads, but cannot tell which a function reads."""
    for row in rows:
        expectations = row.get("expectations")
        if isinstance(expectations, Mapping) and (clashes := check_names.intersection(expectations)):
            raise SuiteError(f"{min(clashes)!r} names both a check and an expectation; rename the check")
