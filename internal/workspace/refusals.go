package workspace

import "strings"

// maxRefusals is how many refused files a worker is told of at a time.
const maxRefusals = 10

// Refused tells the worker which of its changes the last snapshot left out, and why. It returns "" if there were none.
func (l *Lane) Refused() string {
	refusals := l.Refusals()
	if len(refusals) == 0 {
		return ""
	}
	return "These changes cannot be committed:\n" + strings.Join(refusals[:min(len(refusals), maxRefusals)], "\n") +
		"\nPut a file back with `git checkout HEAD -- FILE`, and remove a new one with `rm`. If the task needs them, call ask."
}

// Warning is [Lane.Refused], except that it does not repeat itself. Call it between Before and After.
func (l *Lane) Warning() string {
	refused := l.Refused()
	if refused == l.lastWarning {
		return ""
	}
	l.lastWarning = refused
	return refused
}
