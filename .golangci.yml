version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    modernize:
      disable: [stringsbuilder] # profiles decide where that matters
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: internal/core/vector/generate/ # avo is written to be imported so, and then reads as assembly
        text: dot.imports
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/assay/assay]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
