package git

import (
	"fmt"
	"strings"
	"testing"

	"bob/internal/base/testkit"
	"bob/internal/record/journal"
)

const branchedProject = `git tag -am One v1; git -c advice.nestedTag=false tag -am Nested nested v1; git tag blob HEAD:a
	git commit -q --allow-empty -m Two; git tag light
	git switch -qc private; git commit -q --allow-empty -m Private; git tag -am Private v9
	git switch -q main; git branch topic; echo later > later; git add later; git commit -qm Later; git tag v2
	git switch -q topic; echo stashed > a; git stash -q`

const describe = "git describe --match 'v*'; git describe --tags; git describe --match nested; " +
	"git merge-base main HEAD; git rev-list --count HEAD"

func TestCheckoutHasTagsAndTrunkAndNothingElse(t *testing.T) {
	f := newFixture(t).after(branchedProject)
	w := f.worktree()
	const questions = describe + "; git rev-parse v1 main; git diff --name-only main"
	f.equal("the answers", f.sh(w.Dir, questions), f.asUser(questions))
	f.equal("the refs", f.sh(w.Dir, "git fsck --no-dangling; echo $(git for-each-ref --format='%(refname:strip=2)')"),
		"lane main origin/HEAD origin/main light nested v1")
	f.sh(w.Dir, f.asUser(`for name in private stash v9; do echo "if git cat-file -e $(git rev-parse $name); then exit 1; fi"; done`))
}

func TestNodeAndLaterCloneSeeTheRecordedView(t *testing.T) {
	testkit.Slow(t)
	f := newFixture(t).after(branchedProject)
	view, err := f.user.View(t.Context(), f.base, true)
	f.check(err)
	want := f.asUser(describe) + "\n" + f.asUser("git rev-parse light")
	remote := Remote{URL: t.TempDir(), Prefix: "bob/run/"}
	f.sh(remote.URL, "git init -q --bare")
	f.check(f.clone.PushBase(t.Context(), remote, f.base))
	f.asUser("git tag -am Newer v3; git tag -d light")

	f.clone, err = OpenView(t.Context(), t.TempDir(), f.user, f.base, view)
	f.check(err)
	f.equal("a later clone", f.sh(f.worktree().Dir, describe+"; git rev-parse main"), want)

	f.clone, err = Open(t.Context(), t.TempDir(), NoUserRepo("sha1"), "")
	f.check(err)
	f.check(f.clone.FetchBase(t.Context(), remote, f.base, view))
	f.equal("a node", f.sh(f.worktree().Dir, describe+"; git rev-parse main"), want)
}

func TestForgedViewExposesNothing(t *testing.T) {
	f := newFixture(t).after(branchedProject)
	private := f.asUser("git rev-parse private")
	view := &journal.RepoView{
		Tags:    []journal.Tag{{Name: "x", Commit: private}, {Name: "a\nb", Commit: f.base}},
		Trunks:  []journal.Trunk{{Ref: "refs/heads/main", Commit: private, Fork: f.base}, {Ref: "refs/heads/y", Commit: "--all"}},
		Shallow: []string{"nonsense"},
	}
	var err error
	f.clone, err = OpenView(t.Context(), t.TempDir(), f.user, f.base, view)
	f.check(err)
	got := f.sh(f.worktree().Dir, "if git cat-file -e "+private+"; then exit 1; fi; git tag; git rev-parse main")
	f.equal("the refs", got, f.base)
}

func TestCutHistoryIsDescribedAsTheWholeIs(t *testing.T) {
	f := newFixture(t)
	// The tag is further back than historyDepth, and a branch that forked long before it was merged after it.
	var stream strings.Builder
	commit := func(n int, branch, parents string) {
		const format = "commit refs/heads/%s\nmark :%d\ncommitter me <me@example.com> %d +0000\ndata 0\n%s"
		fmt.Fprintf(&stream, format, branch, n, 2_000_000_000+n, parents)
	}
	commit(1, "long", "from "+f.base+"\n")
	for n := 2; n <= 600; n++ {
		commit(n, "long", "")
	}
	commit(601, "side", "from :50\n")
	commit(602, "long", "merge :601\n")
	stream.WriteString("reset refs/tags/v1\nfrom :350\nreset refs/tags/v0\nfrom :10\n")
	_, err := f.user.local().run(t.Context(), stream.String(), "fast-import", "--quiet")
	f.check(err)
	f.base = f.asUser("git rev-parse long")
	h, err := f.user.history(t.Context(), []string{f.base})
	f.check(err)
	view := &journal.RepoView{Tags: f.user.tags(t.Context())}
	needed, err := f.user.commitsBetween(t.Context(), f.base, h.nearestTags(f.base, view.Tags))
	f.check(err)
	h.cut(needed)
	view.Shallow = h.shallow
	f.clone, err = OpenView(t.Context(), t.TempDir(), f.user, f.base, view)
	f.check(err)

	w := f.worktree()
	f.equal("the description", f.sh(w.Dir, "git fsck --no-dangling; git describe --tags"), f.asUser("git describe --tags long"))
	f.equal("what is left", f.sh(w.Dir, "git tag; git rev-list --count HEAD"), "v1\n554")
}

func TestPartialAndShallowClones(t *testing.T) {
	testkit.Slow(t)
	origin := newFixture(t)
	origin.asUser(`git config uploadpack.allowFilter true; git config uploadpack.allowAnySHA1InWant true; git tag -am One v1
		mkdir far; echo away > far/file; echo 'file eol=crlf' > far/.gitattributes; echo new > a; git add -A; git commit -qm Two`)
	for _, flags := range []string{"--sparse", "--sparse --filter=blob:none", "--sparse --filter=tree:0", "--depth=1 --filter=blob:none"} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			f := origin
			f.T = t
			dir := t.TempDir()
			f.sh(dir, "git clone -q "+flags+" 'file://"+origin.user.Root+"' .")
			want := f.sh(dir, "git describe --always; git log --format=%s")
			unchanged := testkit.RequireUnchanged(t, dir)
			f = f.reopen(dir)
			unchanged()
			w := f.worktree()
			f.equal("the checkout", f.sh(w.Dir, "git status --porcelain; wc -c < far/file"), "6")
			f.equal("the history", f.sh(w.Dir, "git describe --always; git log --format=%s"), want)
			f.check(f.clone.Publish(t.Context(), "bob/run/x", f.commit(f.base, "far/file", "changed\n")))
			f.equal("the published file", f.sh(dir, "git show bob/run/x:far/file"), "changed")
		})
	}
}

func TestPartialCloneThatCannotBeCompletedGetsARemedy(t *testing.T) {
	testkit.Slow(t)
	f := newFixture(t).after("git config uploadpack.allowFilter true; mkdir far; echo away > far/file")
	dir := t.TempDir()
	f.sh(dir, "git clone -q --sparse --filter=blob:none 'file://"+f.user.Root+"' .; git remote set-url origin ../gone")
	user, err := Find(t.Context(), dir)
	f.check(err)
	_, err = Open(t.Context(), t.TempDir(), user, user.Head)
	f.refused(err, "this partial clone lacks files")
	remedy := strings.Split(fmt.Sprint(err), "`")[1]

	f.sh(dir, "git remote set-url origin 'file://"+f.user.Root+"'; "+remedy+"; git remote set-url origin ../gone")
	f.equal("after the remedy", f.sh(f.reopen(dir).worktree().Dir, "cat far/file"), "away")
}
