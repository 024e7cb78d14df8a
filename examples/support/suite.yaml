# A program as the target. It needs Python, and no key or network.
data: cases.jsonl
target:
  command: [python3, agent.py]
checks:
  - type: exact_match
