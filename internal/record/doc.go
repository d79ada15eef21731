// Package record groups the code that stores what has happened. It is the one source of truth about a run.
//
//   - journal: the append-only list of events, and the leases that say who may write to it
//   - state: folds a run's events into its current state, and decides what comes next
//   - db: opens and migrates SQLite and Postgres databases
package record
