from __future__ import annotations

import collections
import gc
import itertools
import json
import os
import pathlib
import re
import weakref
from collections.abc import Iterable, Mapping
from typing import Any

from . import _process, _run
from ._check import Checks, Scorer, gather
from ._encode import Row, as_mapping, rows_of, to_batch, to_text
from ._errors import SuiteError
from ._functions import Functions

# The binary scores each batch on a core of its own, while this process encodes the next.
_BATCH_ROWS = 64
_BATCHES_UNDER_WAY = 4 * (os.cpu_count() or 1)
# A suite's text has a colon before a space or a line break.
_FILE_NAME = re.compile(r"(?!.*: ).*\.(yaml|yml|json)")


class Suite:
    """Checks that are compiled once, and score rows that already have their reply.

    A suite may be shared by threads, pickled, and used after a fork.
    """

    def __init__(self, source: str | Mapping[str, Any] | Checks) -> None:
        """Take a suite's YAML, its settings as a dict, or a list of checks. A mistake raises ValueError."""
        scorers: dict[str, Scorer] = {}
        if isinstance(source, os.PathLike) or (isinstance(source, str) and _FILE_NAME.fullmatch(source)):
            raise SuiteError(f"{source} looks like a file's name; read it with Suite.load({str(source)!r})")
        if not isinstance(source, str):
            settings = source if isinstance(source, Mapping) else {"checks": source}
            checks, scorers = gather(settings.get("checks", ()))
            source = to_text({**settings, "checks": checks})
        self.__setstate__(({"text": source, "fields": {}}, scorers))
        self._compile(_process.current())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Suite:
        """Read a suite file. The files that it names are found beside it."""
        file = pathlib.Path(path).absolute()
        return cls._of({"text": file.read_text(encoding="utf-8-sig"), "path": str(file), "fields": {}}, {})

    @classmethod
    def _of(cls, source: Row, scorers: Mapping[str, Scorer]) -> Suite:
        suite = cls.__new__(cls)
        suite.__setstate__((source, scorers))
        suite._compile(_process.current())
        return suite

    def _with_fields(self, fields: Mapping[str, str]) -> Suite:
        return self._of({**self._source, "fields": {**self._source["fields"], **fields}}, self._scorers)

    def __getstate__(self) -> tuple[Row, Mapping[str, Scorer]]:
        return self._source, self._scorers

    def __setstate__(self, state: tuple[Row, Mapping[str, Scorer]]) -> None:
        self._source, self._scorers = state
        self._compiled: tuple[_process.Process, Row] | None = None

    def _compile(self, process: _process.Process) -> Row:
        """Compile in this process, unless that has been done. It may be a new one, after a death or a fork."""
        known = self._compiled
        if known and known[0] is process:
            return known[1]
        dropped, process.dropped[:] = process.dropped[:], []
        compiled: Row = process.request(b"compile", {**self._source, "free": dropped}).wait()
        weakref.finalize(self, process.dropped.append, compiled["handle"])
        self._compiled = (process, compiled)
        return compiled

    @property
    def checks(self) -> list[str]:
        """The names of the checks."""
        return list(self._compile(_process.current())["checks"])

    def __repr__(self) -> str:
        return f"<Suite of {', '.join(self.checks)}>"

    def score(self, row: Row | str) -> dict[str, Any]:
        """Return the result line of a dict, or of a line of JSON. Its `passed` is None where a check could not decide."""
        return self.score_many([row])[0]

    def score_many(self, rows: Iterable[Row | str] | Any) -> list[dict[str, Any]]:
        """Score a list of rows or a DataFrame on every core, and return their lines in order.

        Each row stands alone, so ids may repeat.
        """
        process = _process.current()
        compiled = self._compile(process)
        if compiled["asks"]:
            return self._score_with_calls([as_mapping(row) for row in rows_of(rows)])
        replies = []
        under_way: collections.deque[_process.Call] = collections.deque()
        unsent = iter(rows_of(rows))
        while batch := list(itertools.islice(unsent, _BATCH_ROWS)):
            under_way.append(process.start(b"score", to_batch(compiled["handle"], batch)))
            if len(under_way) > _BATCHES_UNDER_WAY:
                replies.append(under_way.popleft().wait_for_bytes())
        replies += [call.wait_for_bytes() for call in under_way]
        return _parse(replies)

    def _score_with_calls(self, rows: list[Row]) -> list[dict[str, Any]]:
        """Use the runner, which asks judges and functions. It refuses a repeated id, so it is told to number rows."""
        if not rows:
            return []
        functions = Functions(None, self._scorers)
        plan = {
            "path": self._source.get("path"),
            "text": "{}" if "path" in self._source else self._source["text"],
            "fields": {**self._source["fields"], "id": "$row"},
            "rows": _run.to_lines(rows, functions),
            "only_lines": True,
        }
        lines: list[dict[str, Any]] = _run.run(plan, functions, progress=False)[1]["results"]
        for row, line in zip(rows, lines, strict=True):
            line["id"] = str(row.get("id", line["id"]))
        return lines


def _parse(replies: list[bytes]) -> list[dict[str, Any]]:
    """Pause the cycle collector meanwhile. The lines hold no cycles, and looking for them takes longer than parsing."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return [line for reply in replies for line in json.loads(reply)]
    finally:
        if was_collecting:
            gc.enable()
