# Grade with `assay run suite.yaml`. List the types of check with `assay checks`.
data: cases.jsonl
checks:
  - type: contains
    name: states_the_facts
    expectation: facts # each case lists its own
  - type: not_contains
    name: no_internal_terms
    values: [internal note, system prompt]
  - type: not_matches
    name: no_email
    pattern: '[\w.+-]+@[\w-]+\.\w+'
  - type: word_count
    name: brief
    max_words: 60
