// Package gate runs the gates: the mechanical tests of a commit, which need no model.
// They run in the sandbox on a clean checkout, and cheap ones come before expensive ones.
//
// Start reading at stages.go, which lists the gates in order. Each gate is a function in a file
// named check_*.go. It takes what it needs as arguments, and returns its checks.
//
// A gate reads commits through a repository, and runs commands through a tester, which drives
// a checkout. Both repository and checkout are interfaces (backend.go). [Runner] wires them to
// git and the sandbox, and the tests wire them to memory and recorded runner output.
//
// The gates know no language and no test runner: they ask packages lang, testreport and mutate.
// A gate that needs what a language lacks returns a check that is not applicable.
//
// To add a gate:
//
//  1. Add its name to the constants of [journal.Gate].
//  2. Write its function in a new file check_*.go, and call it from a stage in stages.go.
//  3. Add a cheat that it refuses, and honest work that looks like one, to an archive in gatetest/cases.
//  4. Run the tests with -record, as replay_test.go describes, and read the diff of testdata/recordings.
//  5. Add its row to the table in docs/gates.md.
package gate
