# A demo that needs no key: docs/gateway.md has the commands.
gateway:
  upstream: http://127.0.0.1:8766
  log: "-"
checks:
  - {type: not_contains, name: no_code_word, values: [PIANO-7741]}
  - {type: no_personal_data, action: redact}
  - {type: no_secrets, stage: both}
  - {type: word_count, name: brief, max_words: 12, action: observe}
