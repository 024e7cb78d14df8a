# Pick a case, and open its Stream tab.
data: guard.jsonl
checks:
  - type: not_contains
    name: no_code_word
    values: [PIANO-7741]
  - type: no_personal_data
    action: redact
  - type: no_secrets
