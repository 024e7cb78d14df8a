# A service as the target. Start it first: go run ./examples/support/server
data: cases.jsonl
target:
  url: http://127.0.0.1:8765/chat
  body: {message: "{{input}}", session: "{{uuid}}"}
  response_path: reply
checks:
  - type: exact_match
