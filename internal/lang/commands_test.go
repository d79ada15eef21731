package lang

import "testing"

func TestCommandsLeadToTheirChecks(t *testing.T) {
	const (
		makefile = "check: build e2e\n\t@./scripts/verify.sh\n\ne2e:\n\tsh e2e.sh\n\nbuild:\n\tsh test-data.sh\n"
		scripts  = `{"scripts": {"test": "npm run test:unit", "test:unit": "node scripts/run-tests.js"}}`
	)
	for _, c := range []struct {
		command, file string
		want          bool
	}{
		{"sh ./acceptance.sh", "acceptance.sh", true},
		{"python3 check.py", "check.py", true},
		{"make check", "scripts/verify.sh", true},
		{"make check", "e2e.sh", true},
		{"npm test", "scripts/run-tests.js", true},
		{"make check", "test-data.sh", false},
		{"make e2e", "scripts/verify.sh", false},
		{"python3 checker.py sample", "checker.py", false},
		{"./deploy.sh --dry-run", "deploy.sh", false},
	} {
		command := c.command + "\n" + Recipes(c.command, "Makefile", makefile) + Recipes(c.command, "package.json", scripts)
		if got := IsCheckOf(command, c.file); got != c.want {
			t.Errorf("%s, of %s: got %v", c.file, c.command, got)
		}
	}
}

func TestWithDoctests(t *testing.T) {
	item := func(name, example string) string {
		return "/// ```\n/// " + example + "\n/// ```\n#[inline]\npub const fn " + name + "() {}\n"
	}
	for _, c := range []struct{ content, other, want string }{
		{item("a", "new") + item("b", "added"), item("a", "old"), item("a", "old") + item("b", "added")},
		{item("new", "same") + item("new", "edited"), item("new", "same") + item("new", "old"), item("new", "same") + item("new", "old")},
		{"//! Now.\nfn a() {}\n", "//! ```\n//! old\n//! ```\nuse b;\n", "//! ```\n//! old\n//! ```\nfn a() {}\n"},
		{item("a", "kept"), "/// No example.\nfn a() {}\n", item("a", "kept")},
	} {
		if got := WithDoctests("lib.rs", c.content, c.other); got != c.want {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
	}
}
