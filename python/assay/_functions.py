"""Answers the binary's questions with the user's functions, in the lines that a command would write."""

from __future__ import annotations

import concurrent.futures
import contextvars
import functools
import inspect
import json
import math
import numbers
import os
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any

from ._check import Scorer
from ._encode import Row, plain, to_json, to_text
from ._process import Process

if TYPE_CHECKING:
    import asyncio

ToLine = Callable[[Any], Row]


class Functions:
    """Those of one evaluation. The binary decides how many calls are under way."""

    def __init__(self, predict: Callable[..., Any] | None, scorers: Mapping[str, Scorer]) -> None:
        self.predict = predict
        self.scorers = scorers
        # The binary has every output as text. These were structures, and a scorer gets them as such.
        self._structured: set[str] = set()
        self._awaited: set[concurrent.futures.Future[None]] = set()

    def note_output(self, output: Any) -> None:
        if self.scorers and output is not None and not isinstance(output, str):
            self._structured.add(to_text(output))

    def answer(self, process: Process, question: Row) -> None:
        line = question["line"]
        reply = _Reply(process, question["id"], _verdict_line if question["check"] else self._reply_line)
        if question["check"]:
            call = functools.partial(self._score, self.scorers[question["check"]], line["case"])
        else:
            call = functools.partial(self._predict, line)
        if question["in_threads"]:
            # A daemon, so that Ctrl-C never waits for a call that hangs.
            context = contextvars.copy_context()
            threading.Thread(target=context.run, args=(self._call, call, reply), daemon=True).start()
        else:
            self._call(call, reply)

    def cancel(self) -> None:
        for future in list(self._awaited):
            future.cancel()

    def _call(self, call: Callable[[], Any], reply: _Reply) -> None:
        try:
            value = call()
        except BaseException as error:  # pytest's skip and sys.exit too, which must not end the evaluation
            if isinstance(error, KeyboardInterrupt) and threading.current_thread() is threading.main_thread():
                raise
            reply.raised(error)
            return
        if not inspect.isawaitable(value):
            reply.returned(value)
            return
        import asyncio

        future = asyncio.run_coroutine_threadsafe(reply.awaited(value), _event_loop())
        self._awaited.add(future)
        future.add_done_callback(self._awaited.discard)

    def _predict(self, case: Row) -> Any:
        assert self.predict
        if "inputs" in case:
            return self.predict(**case["inputs"])
        return self.predict(case["input"])

    def _reply_line(self, value: Any) -> Row:
        if value is None:
            raise TypeError("the prediction function returned None")
        if isinstance(value, Mapping) and ("output" in value or "messages" in value):
            self.note_output(value.get("output"))
            return value
        self.note_output(value)
        return {"output": value}

    def _score(self, scorer: Scorer, case: Row) -> Any:
        output = case["output"]
        expectations = dict(case.get("expectations", {}))
        if "expected_output" in expectations:
            # The binary reads either name, and keeps one.
            expectations.setdefault("expected_response", expectations["expected_output"])
        arguments = {
            "inputs": case.get("inputs", case.get("input")),
            "outputs": json.loads(output) if output in self._structured else output,
            "expectations": expectations,
            "messages": _messages_of(case),
        }
        return scorer(**{name: arguments[name] for name in scorer.parameters})


def _messages_of(case: Row) -> list[Row]:
    given = case.get("input", [])
    messages = list(given) if isinstance(given, list) else [{"role": "user", "content": given}]
    reply = {"role": "assistant", "content": case["output"]}
    if "tool_calls" in case:
        reply["tool_calls"] = case["tool_calls"]
    return [*messages, reply]


def _verdict_line(value: Any) -> Row:
    reason = None
    if isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], str):
        value, reason = value
    if hasattr(value, "tolist"):  # NumPy's bool is no bool
        value = plain(value)
    if isinstance(value, bool):
        return {"passed": value, "reason": reason}
    if isinstance(value, str):
        return {"label": value, "reason": reason}
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return {"score": float(value), "reason": reason}
    raise TypeError(
        "a scorer must return True, False, a finite number or a label, alone or as (value, reason), "
        f"and this one returned {value!r:.80}"
    )


class _Reply:
    """The way back for one question."""

    def __init__(self, process: Process, number: int, to_line: ToLine) -> None:
        self._process = process
        self._number = number
        self._to_line = to_line

    def returned(self, value: Any) -> None:
        try:
            line = to_json(self._to_line(value))
        except Exception as error:  # noqa: BLE001 - it becomes the case's error
            self.raised(error)
        else:
            self._process.send(b"answer", self._number, line)

    def raised(self, error: BaseException) -> None:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
            frames = frames.tb_next
        text = "".join(traceback.format_exception_only(error))
        if frames:
            text += "".join(traceback.format_exception(type(error), error, frames))
        self._process.send(b"raised", self._number, text.strip().encode(errors="backslashreplace"))

    async def awaited(self, awaitable: Awaitable[Any]) -> None:
        try:
            value = await awaitable
        except BaseException as error:  # noqa: BLE001 - it becomes the case's error
            self.raised(error)
        else:
            self.returned(value)


_starting = threading.Lock()
_loop: asyncio.AbstractEventLoop | None = None


def _event_loop() -> asyncio.AbstractEventLoop:
    """Return the loop of every async function, so that a client made in one evaluation works in the next.

    It has a thread of its own, since a notebook's is already running a loop.
    """
    global _loop
    import asyncio

    with _starting:
        if _loop is None:
            _loop = asyncio.new_event_loop()
            threading.Thread(target=_loop.run_forever, name="assay-async", daemon=True).start()
        return _loop


def _after_fork() -> None:
    global _loop, _starting
    _loop = None
    _starting = threading.Lock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)
