package memory

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bob/internal/base/testkit"
)

func TestIgnoreFiles(t *testing.T) {
	all := files{
		"repo/.git/info/exclude":   "mine.md\n",
		"repo/.gitignore":          "\uFEFF*.log\r\n/docs/top.md  \r\nvendor/\r\n",
		"repo/docs/sub/.gitignore": "!kept.log\ndraft.md\nback.md",
		"repo/docs/sub/.ignore":    "!back.md\nprivate/",
		"repo/vendor/v.log":        "pear",
		"plain/.gitignore":         "é.md",
		"plain/b.md":               "fig",
		"plain/e\u0301.md":         "fig",
	}
	for _, name := range strings.Fields("mine.md a.log top.md draft.md sub/top.md sub/kept.log sub/draft.md sub/back.md sub/private/a.md") {
		all["repo/docs/"+name] = "plum"
	}
	s := newFixture(t, all)
	s.add("repo/docs")
	s.add("repo/vendor")
	s.add("plain")
	sorted := func(text string) string {
		found := strings.ReplaceAll(s.locations(s.search(text, nil)), "repo/docs/", "")
		return strings.Join(slices.Sorted(strings.FieldsSeq(found)), " ")
	}
	if got := sorted("plum"); got != "draft.md:1 sub/back.md:1 sub/kept.log:1 sub/top.md:1" {
		t.Errorf("found %s", got)
	}
	s.wantFound("fig", "plain/b.md:1")
	s.wantFound("pear", "repo/vendor/v.log:1")
	s.save(files{"repo/.gitignore": "sub"})
	if got := sorted("plum"); got != "a.log:1 draft.md:1 top.md:1" {
		t.Errorf("with other rules, found %s", got)
	}
}

// gitOracle compares the ignore rules with `git check-ignore` on one tree of files.
type gitOracle struct {
	*fixture
	gitDir string
	names  []string
}

func newGitOracle(t *testing.T) gitOracle {
	testkit.Need(t, "git")
	names := []string{
		"a.md", "b1", "c ", "#d", "{a,b}", "!e", "-", "]", "f*", "é", "z",
		"a/a.md", "a/b1", "a/b/a", "a/b/b1", "a/x/a/b/c", "b/a/a.md", "b/b",
	}
	all := files{}
	for _, name := range names {
		all[name] = "x"
	}
	o := gitOracle{fixture: newFixture(t, all), gitDir: t.TempDir(), names: names}
	o.git("", "init", "-q", "--bare", "--template=")
	return o
}

// git runs git without the user's configuration, and returns its NUL-separated output.
func (o gitOracle) git(input string, args ...string) []string {
	cmd := exec.Command("git", args...)
	cmd.Dir = o.root
	cmd.Env = []string{"GIT_DIR=" + o.gitDir, "GIT_CONFIG_NOSYSTEM=1"}
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	// check-ignore exits with 1 if nothing is ignored.
	if cmd.ProcessState.ExitCode() != 1 {
		o.must(err)
	}
	return strings.Split(string(out), "\x00")
}

// disagreement describes the first file on which the rules and git differ, or returns "".
func (o gitOracle) disagreement(content string) string {
	rulesFile := path.Join(o.gitDir, "rules")
	o.must(os.WriteFile(rulesFile, []byte(content), 0o644))
	ignoredByGit := o.git(strings.Join(o.names, "\x00"),
		"--work-tree=.", "-c", "core.excludesFile="+rulesFile, "-c", "core.ignoreCase=false", "check-ignore", "--no-index", "-z", "--stdin")
	rules := ignoreRules{}.with("/", content)
	for _, name := range o.names {
		ignored := false
		for at := "/" + name; at != "/"; at = path.Dir(at) {
			ignored = ignored || rules.ignores(at, at != "/"+name)
		}
		if ignored != slices.Contains(ignoredByGit, name) {
			return fmt.Sprintf("with %q, %q is ignored: %v, but git says the opposite", content, name, ignored)
		}
	}
	return ""
}

func TestTrickyRulesAgreeWithGit(t *testing.T) {
	o := newGitOracle(t)
	for _, content := range []string{
		"*.md\n!a", "*\n!*/", "a/**\n!a/b1", "**/a/b", "a/**/a/b", "**", "/**", "**/", "***/b1", "a/b**", "/**.md", "a//b1", "/", "!",
		"[!a]1", "[]]", "[a-]", "[-a]", "[a-b-z]", "[z-a]", "[[:punct:]]", "[![:alpha:]]", "b[", "b\\",
		"a/[^/]*", "[z/]", "[+-/]", `c\   `, `\!e`, `/f\**`, "?", "??", "é",
	} {
		if problem := o.disagreement(content); problem != "" {
			t.Error(problem)
		}
	}
}

func TestRulesAgreeWithGit(t *testing.T) {
	o := newGitOracle(t)
	element := rapid.SampledFrom([]string{
		"a", "b", "*", "**", "*.md", "?1", "[ab]", "[!a]*", "b[[:digit:]]", "{a,b}", `c\ `, "c ", "#d", `\#d`, "**.md", "[]-]", "??",
	})
	line := rapid.Custom(func(t *rapid.T) string {
		start := rapid.SampledFrom([]string{"", "", "!", "/", "!/"}).Draw(t, "start")
		elements := rapid.SliceOfN(element, 1, 4).Draw(t, "elements")
		return start + strings.Join(elements, "/") + rapid.SampledFrom([]string{"", "", "/", "  "}).Draw(t, "end")
	})
	rapid.Check(t, func(t *rapid.T) {
		if problem := o.disagreement(strings.Join(rapid.SliceOfN(line, 1, 5).Draw(t, "lines"), "\n")); problem != "" {
			t.Fatal(problem)
		}
	})
}
