from __future__ import annotations

import html
import os
import pathlib
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from . import _process
from ._dataset import Dataset
from ._encode import Row, to_json, to_text
from ._ledger import Entry

if TYPE_CHECKING:
    import pandas

_SHOWN_ROWS = 50
_SHOWN_CHARACTERS = 300


def status_of(verdict: Row) -> str:
    """Return pass, fail, error, skipped or measured, for a result line or for one of its checks."""
    if verdict.get("skipped"):
        return "skipped"
    if verdict.get("measured"):
        return "measured"
    return {True: "pass", False: "fail", None: "error"}[verdict["passed"]]


class Evaluation:
    """What `evaluate` found. In a test, give it to `assert_checks` or `assert_gate`."""

    def __init__(self, outcome: Mapping[str, Any], entry: Entry) -> None:
        self.results: list[dict[str, Any]] = outcome["results"]
        """The lines of results.jsonl, in the order of the cases."""
        self.summary: dict[str, Any] = outcome["summary"]
        """The content of summary.json."""
        self._outcome = outcome
        self._entry = entry
        self._graded = [(line["id"], line["passed"]) for line in self.results]

    @property
    def state(self) -> str:
        """One of passed, relaxed, failed, error and measured."""
        return str(self.summary["state"])

    @property
    def passed(self) -> bool:
        """Whether the gate was met. Asserting on this does not count as asserting on the evaluation."""
        return "failures" not in self._outcome["gate"]

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<Evaluation {self._outcome['headline']}>"

    def _rows(self) -> Iterator[dict[str, Any]]:
        for case, line in zip(self._outcome["cases"], self.results, strict=True):
            for number, attempt in enumerate(line.get("attempts") or [line], 1):
                row: dict[str, Any] = {key: line[key] for key in ("id", "variant", "group") if key in line}
                if attempt is not line:
                    row["attempt"] = attempt.get("attempt", number)
                row["inputs"] = case.get("inputs", case.get("input"))
                row["outputs"] = attempt.get("output", None if "error" in attempt else case["output"])
                row["expectations"] = case.get("expectations")
                row["status"] = status_of(attempt)
                row["error"] = attempt.get("error")
                yield row | _verdict_columns(attempt.get("checks", {}))

    def to_pandas(self) -> pandas.DataFrame:
        """Return a row for each attempt: its inputs, outputs and status, and each check's `CHECK/status`,
        `CHECK/reason`, and any `CHECK/score` or `CHECK/label`."""
        import pandas

        return pandas.DataFrame(list(self._rows()))

    def _repr_html_(self) -> str:
        rows = sorted(self._rows(), key=lambda row: row["status"] not in ("error", "fail"))
        shown = rows[:_SHOWN_ROWS]
        columns = list({key: None for row in shown for key, value in row.items() if value is not None})
        caption = html.escape(self._outcome["headline"])
        if len(rows) > len(shown):
            caption += f". {len(shown)} of {len(rows)} rows, failures first"
        lines = ["".join(f"<th>{_cell(column)}</th>" for column in columns)]
        lines += ["".join(f"<td>{_cell(row.get(column))}</td>" for column in columns) for row in shown]
        body = "".join(f"<tr>{line}</tr>" for line in lines)
        # The classes keep a notebook from reading a reply's dollars as mathematics.
        return f'<table class="tex2jax_ignore mathjax_ignore"><caption>{caption}</caption>{body}</table>'

    def save(self, folder: str | os.PathLike[str]) -> pathlib.Path:
        """Write the folder that `assay run` would have, for `assay view`, `assay compare` and `assay report`."""
        path = pathlib.Path(folder)
        _process.current().start(b"save", to_json({"dir": path.absolute(), "files": self._outcome["files"]})).wait()
        return path

    def _assert(self, rule: str, failure: str | None = None) -> None:
        __tracebackhide__ = True
        finding = self._outcome[rule]
        if [(line["id"], line["passed"]) for line in self.results] != self._graded:
            failure = "its results have been changed since they were scored"
        failure = failure or "\n".join(finding.get("failures", ()))
        self._entry.asserted = True
        if failure:
            self._entry.failure = failure
            raise AssertionError(failure)
        if "relaxed" in finding:
            print(f"assay: {finding['relaxed']}")


def _verdict_columns(checks: Mapping[str, Row]) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for name, verdict in checks.items():
        columns[f"{name}/status"] = status_of(verdict)
        for key in ("score", "label"):
            if key in verdict:
                columns[f"{name}/{key}"] = verdict[key]
        columns[f"{name}/reason"] = verdict.get("rationale") or verdict.get("error") or verdict.get("skipped")
    return columns


def _cell(value: Any) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else to_text(value)
    if len(text) > _SHOWN_CHARACTERS:
        text = text[:_SHOWN_CHARACTERS] + "…"
    return html.escape(text)


def assert_checks(result: Evaluation) -> None:
    """Raise AssertionError unless every check passed on every attempt. No gate excuses a failure here."""
    __tracebackhide__ = True
    result._assert("all")


def assert_gate(result: Evaluation, data: Dataset | None = None) -> None:
    """Raise AssertionError unless the evaluation meets its gates. None excuses an error.

    With `data`, the evaluation must be of that whole dataset, and so under the checks and the gate that it pins.
    """
    __tracebackhide__ = True
    failure = None
    if isinstance(data, Dataset) and result._outcome["version"] != data.version:
        failure = f"the evaluation is not of the dataset {data.name}; give evaluate the dataset itself as its data"
    result._assert("gate", failure)
