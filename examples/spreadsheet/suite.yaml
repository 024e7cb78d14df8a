# A sheet as Excel saves it in much of Europe: a title, semicolons, and its own column names.
data: answers.csv
fields: {id: No, input: Question, output: Model answer, expected_output: Right answer}
checks:
  - type: exact_match
  - {type: levenshtein, name: close_enough, max_edits: 2}
case_gate: {threshold: 0.5} # either check will do
gate: {min_pass_rate: 0.8}
