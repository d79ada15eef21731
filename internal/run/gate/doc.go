// Package gate runs the gates: the mechanical tests of a commit, which need no model.
// They run in the sandbox on a clean checkout, and cheap ones come before expensive ones.
//
// Start reading at stages.go, which lists the gates in order. Each gate is a function in a file
// named check_*.go. It takes what it needs as arguments, and returns its checks.
//
// A gate reads commits through a repository, and runs commands through a tester, which drives
// a checkout. Both repository and checkout are interfaces (backend.go). [Runner] wires them to
// git and the sandbox, and the tests wire them to memory and recorded runner output.
package gate
