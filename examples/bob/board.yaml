# bob builds bob. This board was run on this repository, and its commit is in the history.
# The models were played, and none was a live provider's: see docs/measurements.md.
# Its criteria hold today, so take it as a pattern for a board on a large project with a slow suite.

setup: go mod download

# bob's own suite, which runs bob, inside bob's sandbox. That is slow: give the fleet `limits: {command: 40m}`.
test: go test -json -timeout 35m ./...

e2e: |
  go build -o "$TMPDIR/bob" ./cmd/bob
  "$TMPDIR/bob" run --help | grep -q -- --dry-run

sprints:
  - id: dry-run-cost
    goal: |
      Show in a dry run what a board may cost

      `bob plan` prints a range of cost, but a person who wrote the board themselves sees none.
      Make `bob run --dry-run` show the same range, from preview.EstimateCost, beside the budget, and call it a rough guess.
      With --json it is the field `estimate`, with low_usd and high_usd, as for a plan.
      If even the low end is over the run's budget, add a warning that names budget.run_usd.
      If no model that would be used is metered, say that in place of a range of nothing.
      Test it through the binary, in a new file.
    paths: [internal/report/preview, internal/app/cli/preview.go, e2e/estimate_test.go, docs/run.md]
    changes_tests: [TestKillAtEveryKindOfBoundary]   # the names of its cases differ from run to run
    done:
      - run: go test ./e2e -run DryRunEstimate
      - claim: docs/run.md says that a dry run shows a range of cost.
