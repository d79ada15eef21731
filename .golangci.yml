version: "2"

linters:
  default: standard
  enable: [bodyclose, errorlint, exhaustive, misspell, nilerr, rowserrcheck, sqlclosecheck, unconvert, unparam, usetesting]
  settings:
    exhaustive:
      default-signifies-exhaustive: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
