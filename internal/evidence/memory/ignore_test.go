package memory

import (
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
	all := files{"repo/.git/info/exclude": "mine.md\n", "repo/.gitignore": "\uFEFF*.log\r\n/docs/top.md  \r\nvendor/\r\n",
		"repo/docs/sub/.gitignore": "!kept.log\ndraft.md\nback.md", "repo/docs/sub/.ignore": "!back.md\nprivate/", "plain/.gitignore": "é.md", "plain/b.md": "fig", "plain/e\u0301.md": "fig",
		"repo/vendor/v.log": "pear"}
	for _, name := range strings.Fields("mine.md a.log top.md draft.md sub/top.md sub/kept.log sub/draft.md sub/back.md sub/private/a.md") {
		all["repo/docs/"+name] = "plum"
	}
	s := newScene(t, all)
	s.add("repo/docs")
	s.add("repo/vendor")
	s.add("plain")
	sorted := func(text string) string {
		return strings.ReplaceAll(strings.Join(slices.Sorted(strings.FieldsSeq(s.places(s.search(text, nil)))), " "), "repo/docs/", "")
	}
	if got := sorted("plum"); got != "draft.md:1 sub/back.md:1 sub/kept.log:1 sub/top.md:1" {
		t.Errorf("found %s", got)
	}
	s.finds("fig", "plain/b.md:1")
	s.finds("pear", "repo/vendor/v.log:1")
	s.save(files{"repo/.gitignore": "sub"})
	if got := sorted("plum"); got != "a.log:1 draft.md:1 top.md:1" {
		t.Errorf("with other rules, found %s", got)
	}
}

func TestRulesAgreeWithGit(t *testing.T) {
	testkit.Need(t, "git")
	names := []string{"a.md", "b1", "c ", "#d", "{a,b}", "a/a.md", "a/b1", "a/b/a", "a/b/b1", "b/a/a.md", "b/b"}
	all := files{}
	for _, name := range names {
		all[name] = "x"
	}
	s := newScene(t, all)
	own := t.TempDir()
	git := func(args ...string) []string {
		cmd := exec.Command("git", args...)
		cmd.Dir = s.root
		cmd.Env = []string{"GIT_DIR=" + own, "GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		s.must(err)
		return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
	}
	git("init", "-q", "--bare", "--template=")
	part := rapid.SampledFrom([]string{"a", "b", "*", "**", "*.md", "?1", "[ab]", "[!a]*", "b[[:digit:]]", "{a,b}", `c\ `, "c ", "#d", `\#d`})
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "!", "/", "!/"}).Draw(t, "start") + strings.Join(rapid.SliceOfN(part, 1, 3).Draw(t, "parts"), "/") +
			rapid.SampledFrom([]string{"", "", "/", "  "}).Draw(t, "end")
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(line, 1, 5).Draw(t, "lines"), "\n")
		s.must(os.WriteFile(path.Join(own, "rules"), []byte(text), 0o644))
		want := git("--work-tree=.", "ls-files", "-z", "--others", "--exclude-from="+path.Join(own, "rules"))
		rs := rules{}.with("/", text)
		for _, name := range names {
			out := false
			for at := "/" + name; at != "/"; at = path.Dir(at) {
				out = out || rs.ignore(at, at != "/"+name)
			}
			if out == slices.Contains(want, name) {
				t.Fatalf("%q is ignored: %v, but not by git", name, out)
			}
		}
	})
}
