version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, intrange, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    misspell:
      ignore-rules: [centre, centres, centred]
  exclusions:
    presets: [std-error-handling]
    rules:
      - { path: python/capi, linters: [revive], text: var-naming } # the names are C's
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/eckart-go/eckart]
issues:
  max-same-issues: 0
  max-issues-per-linter: 0
