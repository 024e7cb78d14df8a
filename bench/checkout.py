"""What the benchmarks of the Python package share."""

import importlib
import json
import os
import pathlib
import runpy
import subprocess
import sys
import types

PACKAGE = pathlib.Path(__file__).parent.parent / "python"


def import_assay(binary: str) -> types.ModuleType:
    """Import the package from this checkout, to run on that binary."""
    os.environ["ASSAY_BINARY"] = binary
    runpy.run_path(str(PACKAGE / "write_checks.py"))["write"](json.loads(subprocess.check_output([binary, "schema"])))
    sys.path.insert(0, str(PACKAGE))
    return importlib.import_module("assay")


def read_rows(path: pathlib.Path) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
