"""Checks: those of the catalogue, and those made from a function."""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, overload

from ._errors import SuiteError

_PARAMETERS = ("inputs", "outputs", "expectations", "messages")


@dataclasses.dataclass(frozen=True)
class Check:
    """One item of a suite's `checks`."""

    settings: Mapping[str, Any]


def make_check(kind: str, settings: Mapping[str, Any]) -> Check:
    return Check({"type": kind} | {key: value for key, value in settings.items() if value is not None})


class Scorer:
    """A function as a check; see `scorer`. It can still be called as the function."""

    def __init__(self, function: Callable[..., Any], name: str | None, settings: Mapping[str, Any]) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self.name: str = name or str(getattr(function, "__name__", type(function).__name__))
        self.settings = settings
        self.parameters = _parameters_of(function, self.name)
        returns = inspect.signature(function).return_annotation
        has_rule = settings.get("pass_if") is not None or settings.get("measure")
        if getattr(returns, "__name__", returns) in ("float", "int", "str") and not has_rule:
            raise SuiteError(
                f"the scorer {self.name} gives a number or a label, so it needs pass_if or measure, "
                'as in @scorer(pass_if={"min": 0.5})'
            )

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def __reduce__(self) -> str | tuple[Any, ...]:
        # As a decorator it has taken the function's name, by which pickle must find one of the two.
        qualified = getattr(self.function, "__qualname__", "")
        if getattr(inspect.getmodule(self.function), qualified, None) is self:
            return qualified
        return Scorer, (self.function, self.name, self.settings)

    def as_check(self) -> Check:
        """Return the command check that this process answers. Its config lets `assay compare` see an edit."""
        own = {"name": self.name, "command": ["@scorer"], "config": _fingerprint(self.function)}
        return make_check("command", {**self.settings, **own})


def _parameters_of(function: Callable[..., Any], name: str) -> list[str]:
    wanted = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            return list(_PARAMETERS)
        if parameter.name in _PARAMETERS:
            wanted.append(parameter.name)
        elif parameter.default is parameter.empty and parameter.kind is not parameter.VAR_POSITIONAL:
            raise SuiteError(f"the scorer {name} takes {parameter.name!r}; it may take {', '.join(_PARAMETERS)}")
    return wanted


def _fingerprint(function: Callable[..., Any]) -> str | None:
    try:
        return hashlib.sha256(inspect.getsource(function).encode()).hexdigest()[:16]
    except (OSError, TypeError):  # typed at a prompt, or no plain function
        return None


@overload
def scorer(function: Callable[..., Any], /, *, name: str | None = None, **settings: Any) -> Scorer: ...
@overload
def scorer(
    *, name: str | None = None, pass_if: Mapping[str, Any] | None = None, measure: bool | None = None, **settings: Any
) -> Callable[[Callable[..., Any]], Scorer]: ...
def scorer(function: Callable[..., Any] | None = None, /, *, name: str | None = None, **settings: Any) -> Any:
    """Make a check from a plain or async function.

    The function takes any of `inputs`, `outputs`, `expectations` and `messages`. It returns True or False, a
    number or a label, alone or as `(value, reason)`. An exception is an error for that case.

    Args:
        name: What results call the check; by default the function's name.
        pass_if: For a number or a label: `{"min": 0.8}`, `{"max": 3}` or `{"in": ["good"]}`.
        measure: For a number: report it, and decide nothing.
        settings: Any that every check has, such as `when`, `extract` and `negate`.
    """
    if function is None:
        return lambda function: Scorer(function, name, settings)
    return Scorer(function, name, settings)


# A constructor, such as exact_match, may stand for a call of it with no arguments.
AnyCheck = Check | Scorer | Mapping[str, Any] | Callable[[], Check]
# One check may stand for a list of it.
Checks = AnyCheck | Iterable[AnyCheck]


def as_list(checks: Checks) -> list[AnyCheck]:
    if isinstance(checks, str):
        raise TypeError(f"{checks!r} is text; give a list of checks, as in [assay.exact_match]")
    if isinstance(checks, (Check, Mapping)) or callable(checks):
        return [checks]
    return list(checks)


def gather(scorers: Checks) -> tuple[list[Mapping[str, Any]], dict[str, Scorer]]:
    """Return a suite's `checks`, and by name the functions among them."""
    checks = []
    functions = {}
    for item in as_list(scorers):
        if isinstance(item, Scorer):
            functions[item.name] = item
            checks.append(item.as_check().settings)
        elif isinstance(item, Check):
            checks.append(item.settings)
        elif isinstance(item, Mapping):
            checks.append(item)
        elif getattr(item, "__module__", None) == f"{__package__}.checks":
            checks.append(item().settings)
        elif callable(item):
            raise TypeError(f"{item!r} is no check; put @scorer on a function of your own")
        else:
            raise TypeError(f"{item!r} is no check; give one such as assay.exact_match or assay.contains(values=[…])")
    return checks, functions
