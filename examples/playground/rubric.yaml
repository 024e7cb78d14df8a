# Judges run when you click, with the key that
# `assay playground` has in its environment.
data: rubric.jsonl
judge:
  model: openai:/gpt-5-mini
checks:
  - type: rubric
    name: helpful
    rubric: >
      Pass if the reply gives the customer
      a clear next step.
  - type: guidelines
    name: tone
    guidelines:
      - Never blame the customer.
      - Promise no delivery date.
