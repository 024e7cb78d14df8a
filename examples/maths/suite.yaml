# Worked answers, graded by the number after the last "Answer:". One is wrong, so this exits 1.
data: cases.jsonl
checks:
  - type: number
    extract: {pattern: 'Answer:(.*)'}
