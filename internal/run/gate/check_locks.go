package gate

import (
	"context"
	"slices"

	"bob/internal/base/proc"
	"bob/internal/lang"
	"bob/internal/record/journal"
	"bob/internal/run/lockfile"
	"bob/internal/workspace/git"
)

// checkLocks requires the lock file of each changed manifest to be current. The sprint loop has updated it already,
// so in a run this fails only if that went wrong, or after a merge. It returns no check if no lock can be stale.
func checkLocks(ctx context.Context, sub submission, t *tester) (result, error) {
	var res result
	// A commit that passed the gates without this one was judged by a version of bob that lacked it.
	isLockCheck := func(c journal.Check) bool { return c.Gate == journal.GateLock }
	if gated := sub.sprint.Verdicts.Gated; gated != nil && !slices.ContainsFunc(gated.Checks, isLockCheck) {
		return res, nil
	}
	exists := func(path string) bool { return findFile(sub.files, path).Mode != git.Absent }
	for _, path := range lockfile.Abandoned(sub.changes, exists) {
		switch {
		case sub.names(path) || lang.IsSample(sub.board.ProjectPath(path)):
		case sub.inspecting:
			res.add(notApplicable(journal.GateLock, "note: %s is removed, so the dependencies are no longer pinned", path))
		default:
			res.add(fail(journal.GateLock, "%s is removed, but its manifest stays\nPut it back with `git checkout HEAD -- FILE`; "+
				"bob brings it up to date. If the task needs it gone, call ask: the sprint's `paths` must name it.", path))
		}
	}
	for _, lock := range sub.locks.Affected() {
		// Setup fails without a lock that it needs, and so does the suite on an enforced one that is stale.
		if !lock.Exists || lock.IsEnforced() {
			continue
		}
		check, err := judgeLock(ctx, sub, t, lock)
		if err != nil {
			return res, err
		}
		check.File = lock.Path
		res.add(check)
	}
	return res, nil
}

func judgeLock(ctx context.Context, sub submission, t *tester, lock lockfile.Lock) (journal.Check, error) {
	after, err := verifyLock(ctx, sub, t, lock)
	if err != nil || after.ok() {
		return pass(journal.GateLock, "%s matches %s", lock.Path, lock.Manifest), err
	}
	stale := after.Exit == lockfile.StaleExit
	updated := sub.changesPath(lock.Path)
	fault := describeFailure(lock.Path+" could not be checked against "+lock.Manifest+":", lock.Program(), after.result())
	if stale {
		fault = lock.Path + " is stale: " + lock.Program() + " changes it to match " + lock.Manifest
	}

	// Another version of the package manager may rewrite a lock that is current, and a reviewed commit may come from one.
	if sub.inspecting && (updated || !stale) {
		return notApplicable(journal.GateLock, "note: %s", fault), nil
	}
	if sub.inspecting || updated && !stale {
		before, err := verifyLock(ctx, sub, t.at(sub.base), lock)
		if err != nil || !before.ok() {
			return notApplicable(journal.GateLock, "note: as at the base, %s", fault), err
		}
	}
	const advice = "\nMend the manifest if it is at fault: bob updates the lock when you finish. If %s cannot run here, call ask."
	if sub.inspecting {
		return fail(journal.GateLock, "%s", fault), nil
	}
	return fail(journal.GateLock, "%s"+advice, fault, lock.Program()), nil
}

// verifyLock runs the lock's update on a checkout of its own, since the update changes files and may install packages.
func verifyLock(ctx context.Context, sub submission, t *tester, lock lockfile.Lock) (suiteRun, error) {
	cmd := lock.VerifyCommand(sub.board)
	cmd.MaxOutput = maxOutputBytes
	// A failure other than a stale lock may be the registry's, so it is never taken from the journal.
	isDoubtful := func(stored suiteRun) bool { return !stored.ok() && stored.Exit != lockfile.StaleExit }
	return t.storedCommand(ctx, cmd.Script, isDoubtful, func() (proc.Result, error) {
		c, err := t.runner.newCheckout(ctx, t.commit)
		if err != nil {
			return proc.Result{}, err
		}
		defer c.Close()
		if _, err := c.Setup(ctx, lockfile.WithoutSetup(sub.board)); err != nil {
			return proc.Result{}, err
		}
		return c.Run(ctx, cmd)
	})
}
