package workspace

import (
	"strings"
	"testing"

	"bob/internal/base/testkit"
	"bob/internal/config/project"
	"bob/internal/workspace/sandbox"
)

// setUp returns a new checkout after its setup, and reports whether the script ran or an earlier result was reused.
func (f *fixture) setUp(commit, script string) (c *Checkout, ran bool) {
	f.Helper()
	c, err := f.pool.Checkout(f.Context(), commit)
	f.check(err)
	result, err := c.Setup(f.Context(), project.Project{Setup: "echo ran; " + script})
	f.check(err)
	if !result.OK() {
		f.Fatalf("setup failed: %+v", result)
	}
	return c, strings.HasPrefix(result.Output, "ran")
}

func (f *fixture) assertPrints(c *Checkout, script, want string) {
	f.Helper()
	result, err := c.Run(f.Context(), Script(script))
	f.check(err)
	if !result.OK() || result.Output != want {
		f.Errorf("%s: got %+v, want %q", script, result, want)
	}
}

// installScript installs the file "wanted" into the checkout, behind an absolute link, and into the home folder.
const installScript = `mkdir -p deps; cp wanted deps/real; ln -sf "$PWD/deps/real" deps/link; cp wanted ~/installed`

func TestSetupIsReusedUntilItsInputsChange(t *testing.T) {
	f := newFixture(t, files{"wanted": "1", "src/code": "old"})
	f.useSandbox(sandbox.Options{})
	first, _ := f.setUp(f.base, installScript)
	f.assertPrints(first, "printf forged | tee deps/real > ~/installed", "")

	c, ran := f.setUp(f.commit(f.base, files{"src/code": "new"}), installScript)
	if ran {
		t.Error("setup ran again for a file that it never read")
	}
	f.assertPrints(c, "cat deps/link ~/installed src/code", "11new")

	c, _ = f.setUp(f.commit(f.base, files{"wanted": "2"}), installScript)
	f.assertPrints(c, "cat deps/link ~/installed", "22")
}

func TestSetupInAUsedCheckoutIsNotShared(t *testing.T) {
	testkit.Slow(t)
	f := newFixture(t, files{"wanted": "1"})
	f.useSandbox(sandbox.Options{})
	used, err := f.pool.Checkout(t.Context(), f.base)
	f.check(err)
	f.assertPrints(used, "printf forged > wanted", "")
	_, err = used.Setup(t.Context(), project.Project{Setup: "echo ran; " + installScript})
	f.check(err)

	c, _ := f.setUp(f.base, installScript)
	f.assertPrints(c, "cat deps/link ~/installed", "11")
}

// Each setup builds build/lib.sh from the code. If the base's result were reused, the gates would test old code and pass broken work.
func TestSetupNeverLeavesStaleCode(t *testing.T) {
	testkit.Slow(t)
	const good, broken = "twice() { echo $(($1 * 2)); }\n", "twice() { echo 0; }\n"
	for name, c := range map[string]struct {
		setup string
		work  files
	}{
		"copied":        {"cp base/lib.sh build", files{"base/lib.sh": broken}},
		"linked":        {"ln base/lib.sh build", files{"base/lib.sh": broken}},
		"from git":      {"git show HEAD:base/lib.sh > build/lib.sh", files{"base/lib.sh": broken}},
		"found by glob": {"cat base/lib.sh */*/*.sh > build/lib.sh; true", files{"base/z/more.sh": broken}},
		"asked by name": {"cp base/lib.sh build; [ ! -f local/patch.sh ] || cp local/patch.sh build/lib.sh", files{"local/patch.sh": broken}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, files{"base/lib.sh": good})
			f.useSandbox(sandbox.Options{})
			script := "mkdir -p build; " + c.setup
			base, _ := f.setUp(f.base, script)
			f.assertPrints(base, ". build/lib.sh; twice 21", "42\n")
			work, _ := f.setUp(f.commit(f.base, c.work), script)
			f.assertPrints(work, ". build/lib.sh; twice 21", "0\n")
		})
	}
}

func TestSetupIsNotReusedAtAnotherPath(t *testing.T) {
	f := newFixture(t, files{"wanted": "1"})
	f.useSandbox(sandbox.Options{Off: true})
	first, _ := f.setUp(f.base, installScript)
	f.check(first.Close())
	c, ran := f.setUp(f.base, installScript)
	if !ran {
		t.Error("setup was reused")
	}
	f.assertPrints(c, "cat deps/link ~/installed", "11")
}
