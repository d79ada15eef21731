// Package report groups the read-only views of a run. Each is computed from the journal, and none changes the run.
//
//   - status: the state of a run and its sprints, as `bob status` shows it
//   - receipts: what a run cost, and what it verified
//   - eventlog: events as lines of text
//   - dashboard: the data behind the pages of `bob serve`
//   - notify: messages to webhooks and commands
//   - overview: the list of all runs and jobs
//   - preview: what a run would do and cost, for `bob run --dry-run`
//   - query: reads a run for the command line, the MCP server and the dashboard
//   - follow: waits for new events
//   - reporttest: made-up runs for the tests of these packages
package report
