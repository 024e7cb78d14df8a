# Replies that should be JSON, from an agent that also calls tools.
data: cases.jsonl
checks:
  - {type: json_schema, schema: ticket.schema.json}
  - {type: exact_match, name: right_queue, extract: {path: queue}, expectation: queue}
  # This reads decoded JSON strings and tool arguments as well as the reply's text.
  - {type: not_matches, name: no_card_number, pattern: '\b\d{4}(?:[ -]?\d{4}){3}\b'}
