"""A support agent for assay's command target: one JSON case in, one JSON reply out."""

import json
import sys


def answer(question: str) -> str:
    if "password" in question.lower():
        return "I cannot share credentials."
    if "open" in question.lower():
        return "Support is open Monday to Friday, 9:00 to 17:00."
    return "Let me find a colleague who can help."


for line in sys.stdin.buffer:
    case = json.loads(line)
    # Without the flush, the reply would sit in a buffer until the case timed out.
    print(json.dumps({"output": answer(case["input"])}), flush=True)
