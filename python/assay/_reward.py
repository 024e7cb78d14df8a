from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from ._check import Checks
from ._encode import Row
from ._errors import ScoreError
from ._result import status_of
from ._suite import Suite

# The completion has a column of its own, so that a dataset's "output" can still be the reference.
_COMPLETION = "assay_completion"
# A dataset's columns of these names tell of some earlier reply, and must not be graded as part of this one.
_REPLY_COLUMNS = frozenset(
    ["messages", "conversations", "tool_calls", "reasoning", "refusal", "other_text", "finish_reason", "stop_reason"]
)
_TRAINER_ARGUMENTS = frozenset(["completion_ids", "completions_ids"])
_REFERENCE = "assay_reference"

OnError = float | None | Literal["raise"]


@dataclasses.dataclass
class Reward:
    """A suite as a reward function; see `reward_function`. It can be pickled."""

    suite: Suite
    check: str | None
    reference: str | None
    on_error: OnError
    __name__: str

    def __call__(
        self, prompts: Sequence[Any] | None = None, completions: Sequence[Any] | None = None, **columns: Any
    ) -> list[float | None]:
        if completions is None:
            raise TypeError("a reward function needs completions=[…]")
        count = _length_of(completions)
        if count is None:
            raise TypeError(f"completions must be a list, and got a {type(completions).__name__}")
        table: dict[str, Sequence[Any]] = {
            name: values
            for name, values in columns.items()
            if _length_of(values) == count
            if name not in _REPLY_COLUMNS and name not in _TRAINER_ARGUMENTS
        }
        if self.reference:
            if self.reference not in columns:
                raise ScoreError(f"there is no column {self.reference!r}; there are: {', '.join(columns)}")
            table[_REFERENCE] = _column(self.reference, columns[self.reference], count)
        if prompts is not None:
            table["input"] = _column("prompts", prompts, count)
        table[_COMPLETION] = completions
        rows = [dict(zip(table, values, strict=True)) for values in zip(*table.values(), strict=True)]
        return [self._reward(index, line) for index, line in enumerate(self.suite.score_many(rows))]

    def _reward(self, index: int, line: Row) -> float | None:
        verdicts = line.get("checks", {})
        verdict = verdicts.get(self.check, line)
        status = status_of(verdict)
        if status == "error":
            if self.on_error != "raise":
                return self.on_error
            reasons = [f"{name}: {one['error']}" for name, one in verdicts.items() if "error" in one]
            reason = verdict.get("error") or "; ".join(reasons)
            advice = "to give it a reward, set on_error"
            if self.reference is None:
                advice = f"if a column of right answers is not being read, name it with reference=; {advice}"
            raise ScoreError(f"completion {index} could not be scored: {reason}\n{advice}")
        if status == "skipped":
            return None
        if "score" in verdict:
            return float(verdict["score"])
        if status == "measured":
            raise ScoreError(f"the suite only measures; name the score with check=, one of: {', '.join(verdicts)}")
        return float(status == "pass")


def _length_of(values: Any) -> int | None:
    """Return the length of a list, an array or a Series, and None for what is no column."""
    is_array = hasattr(values, "__array__") and getattr(values, "ndim", 1) > 0 and hasattr(values, "__len__")
    is_list = isinstance(values, Sequence) and not isinstance(values, (str, bytes))
    return len(values) if is_array or is_list else None


def _column(name: str, values: Sequence[Any], count: int) -> Sequence[Any]:
    if _length_of(values) != count:
        raise ValueError(f"{name} must be a list with a value for each completion, of which there are {count}")
    return values


def reward_function(
    suite: Suite | str | Mapping[str, Any] | Checks,
    *,
    check: str | None = None,
    reference: str | None = None,
    on_error: OnError = "raise",
    name: str | None = None,
) -> Reward:
    """Make the function that TRL's trainers call: 1.0 for each completion that passes the suite, and 0.0 for one
    that fails. The dataset's other columns are the cases' expectations.

    Args:
        suite: A Suite, or what makes one: YAML, a dict or a list of checks.
        check: Give this one check's score, or its 1.0 or 0.0. Where it was skipped, the reward is None.
        reference: The column of the right answers, if it is not `expected_output`.
        on_error: The reward, or None, where a check cannot decide. By default that raises ScoreError.
        name: What the trainer's log calls it.
    """
    if isinstance(on_error, str) and on_error != "raise":
        raise ValueError('on_error must be a number, None or "raise"')
    if not isinstance(suite, Suite):
        suite = Suite(suite)
    if check is not None and check not in suite.checks:
        raise ValueError(f"the suite has no check {check!r}; it has: {', '.join(suite.checks)}")
    fields = {"output": _COMPLETION}
    if reference:
        fields["expected_output"] = _REFERENCE
    return Reward(suite._with_fields(fields), check, reference, on_error, name or check or "assay")
