package attributes

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bob/internal/base/proc"
	"bob/internal/base/testkit"
)

var sources = map[string]string{
	".gitattributes": "\ufeff[attr]secret filter=macro -text\r\n[attr]hidden secret\n# *.c filter=comment\n" + `
*.key filter=key
open.key !filter
/top filter=top
dir/* filter=shallow
deep/** filter=deep
folder/ filter=never
a/**/z filter=between
**/any/x filter=any
b**c filter=stars
*.[Pp][Nn][Gg] filter=class
[!a-m]?.x filter=negated
[]-]y filter=bracket
[[:digit:]]*.n filter=digit
[bad filter=malformed
??.u filter=bytes
\#hash filter=escaped
"with space\t*" filter=quoted
has[[:space:]]space filter=lfs
!negative filter=negative
invalid filter=invalid $$
*.s hidden
plain.s -hidden
last filter=first filter=last
unset.key -filter
`,
	"sub/.gitattributes":      "[attr]secret filter=nested\n*.key filter=sub\n/here filter=here\nin/x secret\n** text\n",
	"sub/more/.gitattributes": "*.key -filter\n",
	"[id]/.gitattributes":     "* filter=id\n",
}

var paths = strings.Split("x.key|p/q/x.key|open.key|unset.key|x.keys|top|p/top|dir/f|dir/d/f|deep|deep/d/f|folder/f|a/z|a/b/c/z|az|"+
	"any/x|p/any/x|bxc|b/c|i.PnG|i.pn|zq.x|aq.x|]y|-y|7a.n|a7.n|[bad|é.u|éé.u|#hash|with space\tx|has space|negative|!negative|"+
	"invalid|f.s|plain.s|last|x.c|sub/x.key|sub/d/x.key|sub/here|sub/d/here|here|sub/in/x|sub/more/x.key|[id]/f|i/f|new\nline.key", "|")

// filtersByGit returns git's own value of the filter attribute for each of the paths.
func filtersByGit(t *testing.T, files map[string]string) []string {
	dir := t.TempDir()
	for name, content := range files {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	r, err := proc.Run(t.Context(), proc.Cmd{
		Path: "sh", Args: []string{"-c", "git init -q --template= && git -c core.ignoreCase=false check-attr -z --stdin filter"},
		Dir: dir, Env: proc.Environ("PATH"), Stdin: strings.NewReader(strings.Join(paths, "\x00")), Stdout: &out, Timeout: time.Minute,
	})
	if err != nil || !r.OK() {
		t.Fatal(err, r.Output)
	}
	fields := strings.Split(out.String(), "\x00")
	values := make([]string, len(paths))
	for i := range paths {
		values[i] = strings.NewReplacer("unspecified", "", "unset", Unset).Replace(fields[3*i+2])
	}
	return values
}

func TestRulesAgreeWithGit(t *testing.T) {
	testkit.Need(t, "git")
	rules := Parse(sources).Only("filter")
	want := filtersByGit(t, sources)
	joined := filtersByGit(t, map[string]string{FileName: rules.Text()})
	reread := Parse(map[string]string{FileName: rules.Text()})
	for i, file := range paths {
		for how, got := range map[string]string{
			"the rules": rules.Of(file)["filter"], "their text, to git": joined[i], "their text": reread.Of(file)["filter"],
		} {
			if got != want[i] {
				t.Errorf("%q: git says %q, and %s %q", file, want[i], how, got)
			}
		}
	}
}

func TestOuterFilesAndCase(t *testing.T) {
	rules := Parse(map[string]string{FileName: "b filter=tree\nc filter=tree\nd crypt\n"}).
		Between("[attr]crypt filter=macro\n[ab] filter=global\n", "c filter=local\n")
	for file, want := range map[string]string{"a": "global", "b": "tree", "c": "local", "d": "macro", "C": ""} {
		if got := rules.Of(file)["filter"]; got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
	if got := rules.IgnoringCase().Of("C")["filter"]; got != "local" {
		t.Errorf("ignoring case: got %q", got)
	}
}
