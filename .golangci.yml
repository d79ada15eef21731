version: "2"

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, exhaustive, forbidigo, misspell, nilerr, rowserrcheck, sqlclosecheck, unconvert, unparam, usetesting]
  settings:
    # One rule for each group of docs/architecture.md, from the top down. A group may not import those above it.
    depguard:
      rules:
        app:
          files: ["**/internal/app/**"]
          deny: [pkg: bob/cmd]
        job:
          files: ["**/internal/job/**"]
          deny: [pkg: bob/internal/app]
        run:
          files: ["**/internal/run/**"]
          deny: [pkg: bob/internal/app, pkg: bob/internal/job]
        report:
          files: ["**/internal/report/**"]
          deny: [pkg: bob/internal/app, pkg: bob/internal/job, pkg: bob/internal/run]
        evidence:
          files: ["**/internal/evidence/**"]
          deny: [pkg: bob/internal/app, pkg: bob/internal/job, pkg: bob/internal/run, pkg: bob/internal/report]
        agent:
          files: ["**/internal/agent/**"]
          deny: [pkg: bob/internal/app, pkg: bob/internal/job, pkg: bob/internal/run, pkg: bob/internal/report, pkg: bob/internal/evidence]
        model:
          files: ["**/internal/model/**"]
          deny: [pkg: bob/internal/app, pkg: bob/internal/job, pkg: bob/internal/run, pkg: bob/internal/report, pkg: bob/internal/evidence, pkg: bob/internal/agent]
        workspace:
          files: ["**/internal/workspace/**"]
          deny: [pkg: bob/internal/app, pkg: bob/internal/job, pkg: bob/internal/run, pkg: bob/internal/report, pkg: bob/internal/evidence, pkg: bob/internal/agent, pkg: bob/internal/model]
        record:
          files: ["**/internal/record/**"]
          deny: [pkg: bob/internal/app, pkg: bob/internal/job, pkg: bob/internal/run, pkg: bob/internal/report, pkg: bob/internal/evidence, pkg: bob/internal/agent, pkg: bob/internal/model, pkg: bob/internal/workspace]
        lang:
          files: ["**/internal/lang/**"]
          deny: [pkg: bob/internal/app, pkg: bob/internal/job, pkg: bob/internal/run, pkg: bob/internal/report, pkg: bob/internal/evidence, pkg: bob/internal/agent, pkg: bob/internal/model, pkg: bob/internal/workspace, pkg: bob/internal/record]
        config:
          files: ["**/internal/config/**"]
          deny: [pkg: bob/internal/app, pkg: bob/internal/job, pkg: bob/internal/run, pkg: bob/internal/report, pkg: bob/internal/evidence, pkg: bob/internal/agent, pkg: bob/internal/model, pkg: bob/internal/workspace, pkg: bob/internal/record, pkg: bob/internal/lang]
        base:
          files: ["**/internal/base/**"]
          deny: [pkg: bob/internal/app, pkg: bob/internal/job, pkg: bob/internal/run, pkg: bob/internal/report, pkg: bob/internal/evidence, pkg: bob/internal/agent, pkg: bob/internal/model, pkg: bob/internal/workspace, pkg: bob/internal/record, pkg: bob/internal/lang, pkg: bob/internal/config]
        providers:
          files: ["!**/internal/model/*.go", "!**/internal/model/provider/**"]
          deny: [{pkg: bob/internal/model/provider, desc: "only package model wires providers, so that every call is metered"}]
        dbos:
          files: ["!**/internal/run/engine/**"]
          deny: [{pkg: github.com/dbos-inc, desc: "checkpoints are only a cache; go through run/engine"}]
    exhaustive:
      default-signifies-exhaustive: true
    # Not depguard, because exec.LookPath is fine anywhere.
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(exec\.(Command|CommandContext|Cmd)|os\.StartProcess|(syscall|unix)\.(Exec|ForkExec|StartProcess))$
          msg: start processes through proc
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _test\.go$, linters: [depguard, forbidigo]}
      # The sandbox's helper is itself started by proc, and starts the command inside.
      - {path: ^internal/(base/proc/|workspace/sandbox/helper_linux\.go), linters: [forbidigo]}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
