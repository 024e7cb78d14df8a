data: cases.jsonl
target:
  base_url: http://127.0.0.1:8767/v1
  model: ["openai:/small", "openai:/large"]
  prompt:
    terse: "Answer in a word: {{input}}"
    polite: [{role: system, content: Be kind.}, {role: user, content: "{{input}}"}]
prices: # for a million tokens
  "openai:/small": {input: 1, output: 4}
  "openai:/large": {input: 5, output: 20}
max_cost: 1
checks:
  - {type: contains, name: right, expectation: expected_output}
