gateway:
  upstream: http://127.0.0.1:8766
  log: decisions.jsonl
checks:
  - {type: not_contains, name: no_code_word, values: [PIANO-7741], action: block}
  - {type: no_personal_data, action: redact}
