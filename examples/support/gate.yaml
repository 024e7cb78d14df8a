# The release gate of docs/tutorial.md. Its cases are a published dataset.
dataset: support
target:
  command: [python3, agent.py]
checks:
  - type: exact_match
  - {type: not_contains, name: no_credentials, expectation: forbidden}
