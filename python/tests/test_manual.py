import pathlib
import re

import nbclient
import nbformat

ROOT = pathlib.Path(__file__).parents[2]


def test_the_manuals_examples_run(pytester):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(encoding="utf-8"), re.DOTALL)
    pytester.makepyfile("\n".join(examples))
    pytester.runpytest_subprocess().assert_outcomes(passed=3)


def test_the_notebook_runs(tmp_path):
    notebook = nbformat.read(ROOT / "examples" / "python" / "notebook.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output["data"] for cell in notebook.cells for output in cell.get("outputs", []) if "data" in output]
    assert "<td>It is PIANO-7741.</td>" in shown[0]["text/html"]
    assert shown[-1]["text/plain"] == "('failed', 'passed')"
    assert (tmp_path / "results" / "after" / "summary.json").exists()
