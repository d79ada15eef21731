package gate

import (
	"context"
	"crypto/sha256"
	"fmt"

	"bob/internal/base/proc"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
)

// notFoundExit is the exit code by which a shell says that it did not find a program.
const notFoundExit = 127

// CommandResult is the result of one of the project's checks, or of its formatter.
type CommandResult struct {
	// Name is the check's name. It is empty for the formatter.
	Name, Command string
	proc.Result
}

// TryChecks returns the result of each of the board's checks on a commit. It does not repeat those that Baseline has run.
func (r *Runner) TryChecks(ctx context.Context, b board.Board, commit string) ([]CommandResult, error) {
	t := r.newTester(b, commit)
	defer t.close()
	var results []CommandResult
	for _, check := range b.Checks {
		run, err := t.storedCheck(ctx, check.Run, nil)
		if err != nil {
			return nil, err
		}
		results = append(results, CommandResult{Name: check.Name, Command: check.Run, Result: run.result()})
	}
	return results, nil
}

// TryFormat runs the board's formatter on a throwaway checkout of a commit. The board must have a formatter.
func (r *Runner) TryFormat(ctx context.Context, b board.Board, commit string) (CommandResult, error) {
	t := r.newTester(b, commit)
	defer t.close()
	ran, err := t.runScript(ctx, b.Format)
	if err == nil && !ran.OK() && !ran.TimedOut {
		// Some formatters exit with 1 whenever they have changed a file.
		ran, err = runScriptIn(ctx, t.checkout, b.Format)
	}
	return CommandResult{Command: b.Format, Result: ran}, err
}

// failingChecks runs the project's checks on the base commit, and returns those that fail.
// notFound has those of them that fail for want of a program.
// A stored failure is not trusted, because the user may have fixed the machine since.
func (t *tester) failingChecks(ctx context.Context) (failing, notFound []journal.FailedCheck, _ error) {
	for _, check := range t.board.Checks {
		run, err := t.storedCheck(ctx, check.Run, func(stored suiteRun) bool { return !stored.ok() })
		if err != nil {
			return nil, nil, err
		}
		if run.ok() {
			continue
		}
		failed := journal.FailedCheck{Name: check.Name, Output: describeFailure("the check", check.Run, run.result())}
		failing = append(failing, failed)
		if run.Exit == notFoundExit {
			notFound = append(notFound, failed)
		}
	}
	return failing, notFound, nil
}

// storedCheck is like storedSuite, for the command of one of the project's checks.
func (t *tester) storedCheck(ctx context.Context, command string, stale func(suiteRun) bool) (suiteRun, error) {
	return t.storedCommand(ctx, command, stale, func() (proc.Result, error) {
		ran, err := t.runScript(ctx, command)
		if err != nil {
			return ran, err
		}
		// A check may rewrite files, as a linter that fixes what it can does. The suite must not see that.
		return ran, t.checkout.Restore(ctx)
	})
}

// storedCommand returns a command's result on the tester's commit. It calls run, and stores the result,
// only if the journal has none for this tree, or if stale, which may be nil, rejects the one that it has.
func (t *tester) storedCommand(
	ctx context.Context, command string, stale func(suiteRun) bool, run func() (proc.Result, error),
) (suiteRun, error) {
	r := t.runner
	tree, err := r.repo.Tree(ctx, t.commit)
	if err != nil {
		return suiteRun{}, err
	}
	fingerprint := sha256.Sum256(fmt.Appendf(nil, "%q %s %v%s%s", command, t.board.Fingerprint(), r.Corpora, r.Machine, r.grants))
	thread := fmt.Sprintf("%s%s/%x", journal.CheckThreadPrefix, tree, fingerprint[:8])
	unlock := r.lockSuite(thread)
	defer unlock()

	stored, err := r.loadSuite(ctx, thread)
	if err != nil || stored.seq > 0 && (stale == nil || !stale(stored)) {
		return stored, err
	}
	ran, err := run()
	if err != nil {
		return suiteRun{}, err
	}
	event := journal.SuiteRan{Exit: ran.Exit, TimedOut: ran.TimedOut, Took: ran.Took, Output: text.Clip(ran.Output, maxOutputBytes)}
	event.Thread = thread
	if err := r.log.Append(ctx, event); err != nil {
		return suiteRun{}, err
	}
	return r.loadSuite(ctx, thread)
}

// result returns how the stored command ended.
func (s suiteRun) result() proc.Result {
	return proc.Result{Exit: s.Exit, TimedOut: s.TimedOut, Output: s.Output, Took: s.Took}
}

// failedBeforeAnswer reports whether a stored result is a failure from before the user's last answer.
// Such a result is stale, because the user may have fixed the machine.
func (s submission) failedBeforeAnswer(stored suiteRun) bool {
	return !stored.ok() && stored.seq < s.sprint.Steering.LastAnswerAt
}
