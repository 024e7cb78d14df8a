# Edit anything: the grid follows as you type.
data: support.jsonl
checks:
  - type: contains
    name: facts
    expectation: must_say # each case lists its own
    only: run
  - type: not_contains
    name: no_internals
    values: [internal note, system prompt]
  - type: no_personal_data
    name: private
    action: redact
  - type: word_count
    name: brief
    max_words: 35
    action: observe
