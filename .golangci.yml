version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nilerr
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
  settings:
    revive:
      rules:
        - name: error-return
        - name: error-strings
        - name: exported
        - name: package-comments
        - name: receiver-naming
  exclusions:
    presets:
      - std-error-handling # Close, Flush, Print and the like
    rules:
      # A directive reads these parameters and needs these results.
      - linters: [unparam]
        text: '\)\.(do[A-Z]\w*|pending) - '

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
