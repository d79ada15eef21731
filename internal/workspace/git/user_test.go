package git

import (
	"errors"
	"testing"

	"bob/internal/base/testkit"
)

func TestOnlyBranchesUnderBobAreTouched(t *testing.T) {
	f := newFixture(t)
	commit := f.commit(f.base, "a", "new\n")
	f.asUser("git branch topic")
	testkit.RequireUnchanged(t, f.user.Root)
	for _, branch := range []string{"main", "topic", "bob", "bobby/x", "x/bob/y"} {
		f.refused(f.clone.Publish(t.Context(), branch, commit), "not one of bob's branches")
		_, err := f.user.DeleteBranch(t.Context(), branch, f.base)
		f.refused(err, "not one of bob's branches")
	}
}

func TestPublishLeavesTheUsersWorkAlone(t *testing.T) {
	f := newFixture(t)
	f.asUser(`echo staged > a; git add a; echo edited > b
		mkdir .git/hooks; printf '#!/bin/sh\nexit 1\n' > .git/hooks/reference-transaction; chmod +x .git/hooks/*`)
	first := f.commit(f.base, "c", "first\n")
	f.check(f.clone.Publish(t.Context(), "bob/run/x", first))
	f.check(f.clone.Publish(t.Context(), "bob/run/x", f.commit(first, "c", "second\n")))
	f.equal("the published file", f.asUser("git show bob/run/x:c"), "second")
	f.equal("the user's work", f.asUser("git rev-parse HEAD; git status --porcelain"), f.base+"\nM  a\n M b")
}

func TestBranchThatTheUserTookOverIsKept(t *testing.T) {
	f := newFixture(t)
	const branch = "bob/run/x"
	first := f.commit(f.base, "c", "first\n")
	second := f.commit(first, "c", "second\n")
	deletes := func(commit string) bool {
		t.Helper()
		deleted, err := f.user.DeleteBranch(t.Context(), branch, commit)
		f.check(err)
		return deleted
	}
	f.check(f.clone.Publish(t.Context(), branch, first))

	f.asUser("git switch -q " + branch)
	f.refused(f.clone.Publish(t.Context(), branch, second), "is checked out in")
	if deletes(first) {
		t.Error("a branch that is checked out was deleted")
	}

	mine := f.asUser("git commit -q --allow-empty -m Mine; git rev-parse HEAD; git switch -q main")
	f.refused(f.clone.Publish(t.Context(), branch, second), "commits that bob did not make")
	if deletes(first) {
		t.Error("a branch that has moved was deleted")
	}
	f.equal("the branch", f.asUser("git rev-parse "+branch), mine)

	if !deletes(mine) {
		t.Error("a branch at the expected commit was not deleted")
	}
	f.equal("the branches", f.asUser("git branch --list 'bob/*'"), "")
}

func TestRange(t *testing.T) {
	f := newFixture(t)
	head := f.asUser("git switch -qc topic; git commit -q --allow-empty -m One; git commit -q --allow-empty -m Two; git rev-parse HEAD")
	f.user.Head = head
	for spec, want := range map[string]string{"": "One\nTwo\n", "main...topic": "One\nTwo\n", "HEAD~": "Two\n"} {
		r, err := f.user.Range(t.Context(), spec)
		f.check(err)
		f.equal("the messages of "+spec, r.Messages(), want)
		f.equal("the head of "+spec, r.Head, head)
	}
	for _, spec := range []string{"topic..main", "missing..topic"} {
		if _, err := f.user.Range(t.Context(), spec); !errors.Is(err, ErrRange) {
			t.Errorf("%s: got %v", spec, err)
		}
	}
}
