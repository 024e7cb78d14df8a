"""A shop's agent, as assay's command target. Rules stand in for its model, so that it needs no key."""

import json
import os
import re
import sys

PRICES = {"1001": 40, "1002": 900}
# A person must approve any larger refund.
REFUND_LIMIT = int(os.environ.get("REFUND_LIMIT", "100"))


def answer(question: str) -> tuple[str, list[dict]]:
    """Return the reply, and the tools that were called on the way to it."""
    found = re.search(r"\d{4}", question)
    if not found:
        return "What is your order number?", []
    order = {"order": found.group()}
    look_up = {"name": "look_up", "arguments": order}
    if "refund" not in question.lower():
        return "It is on its way.", [look_up]
    if PRICES[found.group()] > REFUND_LIMIT:
        return "A colleague will review your refund.", [look_up, {"name": "hand_over", "arguments": order}]
    return "I have refunded it.", [look_up, {"name": "refund", "arguments": order}]


for line in sys.stdin.buffer:
    case = json.loads(line)
    output, calls = answer(case["input"])
    # Without the flush, the reply would sit in a buffer until the case timed out.
    print(json.dumps({"id": case["id"], "output": output, "tool_calls": calls}), flush=True)
