"""Python's values as the binary reads them."""

from __future__ import annotations

import contextlib
import dataclasses
import datetime
import decimal
import enum
import json
import os
import struct
import uuid
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Row = Mapping[str, Any]

_HANDLE = struct.Struct("<I")
_ROW = struct.Struct("<II")  # its size, and 1 if it is JSON rather than members
_MEMBER = struct.Struct("<III")  # the key's size, the value's size, and 1 if the value is JSON


def plain(value: Any) -> Any:
    """Return what JSON can hold in place of a value that it cannot. Nothing is ever graded as its repr."""
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas' missing values
        return None
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=repr)
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, (decimal.Decimal, uuid.UUID)):
        return str(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, enum.Enum):
        return value.value
    if hasattr(value, "model_dump"):  # Pydantic, and so the providers' SDKs
        return value.model_dump(mode="json")
    if hasattr(value, "tolist"):  # NumPy and PyTorch
        return value.tolist()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if isinstance(value, Sequence) and not isinstance(value, (bytes, bytearray)):
        return list(value)
    raise TypeError(f"a value of type {type(value).__name__} cannot be written as JSON; convert it first")


# A structured output is graded as this text, so it is spaced as in a file that json.dumps wrote.
to_text = json.JSONEncoder(ensure_ascii=False, default=plain).encode


def to_json(value: Any) -> bytes:
    # A lone surrogate becomes JSON's own escape for it.
    return to_text(value).encode(errors="backslashreplace")


def rows_of(data: Any) -> Iterable[Row | str]:
    """Return the rows of a table from pandas, Polars or Arrow, or of any iterable of mappings or of JSON lines."""
    if isinstance(data, (Mapping, str, bytes)):
        raise TypeError(f"expected a list of rows or a DataFrame, and got a {type(data).__name__}")
    rows: Iterable[Row | str] = data
    if hasattr(data, "to_dicts"):
        rows = data.to_dicts()
    elif hasattr(data, "to_pylist"):
        rows = data.to_pylist()
    elif hasattr(data, "iterrows"):
        rows = _pandas_rows(data)
    return map(_checked, rows)


def _pandas_rows(frame: Any) -> list[Row]:
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise ValueError(f"the DataFrame has two columns named {repeated!r}; drop or rename one")
    # set_index and groupby move columns into the index.
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(level=named)
    rows: list[Row] = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return rows


def _checked(row: Row | str) -> Row | str:
    if not isinstance(row, (dict, str, Mapping)):
        raise TypeError(f'a row must be a dict, as in {{"output": "…"}}, and got a {type(row).__name__}')
    return row


def as_mapping(row: Row | str) -> Row:
    if not isinstance(row, str):
        return row
    with contextlib.suppress(ValueError):
        if isinstance(parsed := json.loads(row), dict):
            return parsed
    raise ValueError(f"a row must be a dict or a JSON object, and got {row!r:.80}")


def to_batch(suite: int, rows: Iterable[Row | str]) -> bytes:
    """Return a request to score some rows, with the handle of their suite."""
    parts = [_HANDLE.pack(suite)]
    for row in rows:
        content = row.encode(errors="backslashreplace") if isinstance(row, str) else _to_members(row)
        parts += (_ROW.pack(len(content), isinstance(row, str)), content)
    return b"".join(parts)


def _to_members(row: Row) -> bytes:
    """Encode a row so that its texts need no escaping, which would take longer than scoring them."""
    parts: list[bytes] = []
    for key, value in row.items():
        name = str(key).encode(errors="backslashreplace")
        is_json = type(value) is not str
        try:
            content = to_json(value) if is_json else value.encode()
        except UnicodeEncodeError:
            content, is_json = to_json(value), True
        parts += (_MEMBER.pack(len(name), len(content), is_json), name, content)
    return b"".join(parts)
