// Package workspace manages the folders in which a run works, and runs commands in them inside the sandbox.
//
// A [Pool] owns the checkouts of one run. A [Checkout] is a throwaway working copy, as a gate or a critic uses.
// A [Lane] is the long-lived checkout in which a sprint's worker writes, and it survives crashes.
// Start reading at checkout.go and lane.go. The setup files show how the result of the board's setup command is reused.
//
// The sub-packages are:
//
//   - home: BOB_HOME, with its journal, locks and pools
//   - git: the run's private clone, its worktrees, and the branches that it publishes to the user's repository
//   - sandbox: the confinement of untrusted commands
//   - services: the script that starts the servers which tests need
//   - corpus: the user's live folders, which tests see only through a clone
//   - scan: the search for secrets, large binaries and escaping links, which must not reach a published branch
package workspace
