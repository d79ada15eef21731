// Package report groups the read-only views of a run. Each is computed from the journal, and none changes the run.
//
//   - status: where a run stands, as `bob status` shows it
//   - receipts: the bill, and what was proven
//   - eventlog: events as lines of text
//   - dashboard: the data behind the pages of `bob serve`
//   - notify: messages to webhooks and commands
package report
