package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"bob/internal/model/fake"
)

// merge runs the board to green and merges its branch as the user would. The repository must be clean and
// intact afterwards.
func (w *world) merge() (output string) {
	w.Helper()
	output = w.run(0)
	w.git("merge", "-q", "--ff-only", w.status().Branch)
	wantEqual(w, "what is uncommitted", w.git("status", "--porcelain"), "")
	w.git("fsck", "--connectivity-only")
	return output
}

// library creates another repository in the world, with one commit.
func (w *world) library(name string, content files, submodules ...string) {
	defer func(repo string) { w.repo = repo }(w.repo)
	w.repo = w.path(name)
	w.write(w.repo, content)
	w.git("init", "-q", "-b", "main")
	w.addSubmodules(submodules...)
}

func (w *world) addSubmodules(names ...string) {
	w.git("config", "--global", "protocol.file.allow", "always")
	for _, name := range names {
		w.git("submodule", "add", "-q", w.path(name), "libs/"+name)
	}
	w.git("submodule", "update", "-q", "--init", "--recursive")
	w.commit()
}

// withSubmodules returns a world with a test that needs a submodule and a second one nested in it.
func withSubmodules(t *testing.T) *world {
	w := shellWorld(t)
	w.library("inner", files{"value": "21\n"})
	w.library("outer", files{"value": "2\n"}, "inner")
	w.write(w.repo, files{"base/libs_test.sh": "[ $(($(cat libs/outer/value) * $(cat libs/outer/libs/inner/value))) = 42 ]\n"})
	w.addSubmodules("outer")
	return w
}

func TestNestedSubmodules(t *testing.T) {
	w := withSubmodules(t)
	// The sandbox cannot reach the submodules' addresses, so this passes only if it finds nothing to fetch.
	w.board["setup"] = "git submodule update --init --recursive"
	w.wantAbsent(w.merge(), "submodules that")
	wantEqual(w, "the tests", w.tests(), "2 3 0")
}

func TestSubmoduleThatIsNotCheckedOut(t *testing.T) {
	w := withSubmodules(t)
	w.git("-C", "libs/outer", "submodule", "deinit", "-q", "--all")
	w.wantContains(w.merge(), "are empty for the tests: libs/outer/libs/inner", "git submodule update --init")
	wantEqual(w, "the submodule", w.git("diff", "--name-only", "@{1}", "--", "libs"), "")
}

func TestWorkInASubmoduleIsNotKept(t *testing.T) {
	w := withSubmodules(t)
	w.sprints(sprint("alpha", doc{"paths": "**"}))
	w.model("author", "ash", rounds(
		first(fake.Shell("cd libs/outer && echo 0 > value && git commit -qam Zero && echo made=$(git rev-list --count HEAD)")),
		round(merged(module("alpha"), files{"libs/outer/new": "1"})),
		round(module("alpha"))))
	w.merge()
	w.wantContains(w.textSentTo("author"), "made=2", "libs/outer is a submodule")
	wantEqual(w, "what changed", w.git("diff", "--name-only", "@{1}"), "alpha/lib.sh\nalpha/lib_test.sh")
}

func TestLFSPointersStayAsTheyAre(t *testing.T) {
	w := shellWorld(t)
	w.use("git-lfs")
	w.git("lfs", "install")
	w.commit(files{
		".gitattributes":   "*.bin filter=lfs diff=lfs merge=lfs -text\n",
		"alpha/big.bin":    "the content\n",
		"base/big_test.sh": "grep -q content alpha/big.bin\n",
	})
	pointer := w.git("show", "HEAD:alpha/big.bin")
	w.wantContains(pointer, "oid sha256:")
	w.model("author", "ash", rounds(first(fake.Shell("touch alpha/big.bin; git add -A; cat alpha/big.bin")), round(module("alpha"))))
	w.wantContains(w.merge(), "files in Git LFS are only pointers for the tests: alpha/big.bin")
	w.wantContains(w.textSentTo("author"), pointer)
	wantEqual(w, "the pointer", w.git("show", "HEAD:alpha/big.bin"), pointer)
	content, err := os.ReadFile(filepath.Join(w.repo, "alpha/big.bin"))
	w.must(err)
	wantEqual(w, "the user's file", string(content), "the content\n")
}

func TestShallowClone(t *testing.T) {
	w := shellWorld(t)
	w.commit(files{"README.md": "Newer.\n"})
	origin := w.repo
	w.git("clone", "-q", "--depth=1", "file://"+origin, w.path("shallow"))
	w.repo = w.path("shallow")
	w.sprints(sprint("alpha"), sprint("beta"))
	w.merge()
	wantEqual(w, "shallow", w.git("rev-parse", "--is-shallow-repository"), "true")
	w.bob(0, "recheck")
	w.git("push", "-q", "origin", "HEAD:built")
	pushed := w.git("-C", origin, "diff", "--name-only", "--diff-filter=A", "main", "built", "*/lib.sh")
	wantEqual(w, "what was pushed", pushed, "alpha/lib.sh\nbeta/lib.sh")
}

func TestLinkedWorktree(t *testing.T) {
	w := withSubmodules(t)
	main := w.git("rev-parse", "main")
	w.git("worktree", "add", "-q", "-b", "topic", w.path("linked"))
	w.repo = w.path("linked")
	w.git("submodule", "update", "-q", "--init", "--recursive")
	w.commit(module("topic"))
	w.merge()
	wantEqual(w, "the tests", w.tests(), "3 4 0")
	wantEqual(w, "the other worktree's branch", w.git("rev-parse", "main"), main)
}

func TestFileUnderAFilterIsOnNoBranch(t *testing.T) {
	w := shellWorld(t)
	w.commit(files{".gitattributes": "alpha/private/** filter=git-crypt\n", "alpha/private/old": "cipher\n"})
	w.model("author", "ash", rounds(
		first(fake.Shell("echo clear > alpha/private/new; echo kept > alpha/notes")),
		first(fake.Shell("true")),
		first(fake.Use("ask", doc{"question": "Will you add it?"}))))
	w.wantContains(w.run(3), "alpha cannot change files that are under a git filter")
	w.wantContains(w.textSentTo("author"), `alpha/private/new is under the git filter "git-crypt"`)
	wantEqual(w, "the saved work", w.git("log", "--format=", "--name-only", "--branches=bob/*", "^HEAD"), "alpha/notes")
}
