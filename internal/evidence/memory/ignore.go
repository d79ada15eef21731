package memory

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// rule is one line of an ignore file.
type rule struct {
	dir            string // absolute, with its last slash
	glob           string
	anywhere       bool // the glob is for a name, at any depth
	keep, onlyDirs bool
}

// rules are in rising order of precedence.
type rules []rule

// Git has no {a,b}, and has names for classes.
var asGlob = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`, "[:digit:]", "0-9", "[:xdigit:]", "0-9a-fA-F",
	"[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:space:]", " \t", "[:blank:]", " \t")

// with adds the lines of an ignore file, as git reads them, for all that is under dir.
func (rs rules) with(dir, text string) rules {
	// macOS may spell an accent in a name otherwise than an editor does.
	rs = slices.Clip(rs)
	dir = norm.NFC.String(dir)
	text = norm.NFC.String(text)
	for line := range strings.SplitSeq(text, "\n") {
		glob := strings.TrimRight(line, " ")
		if escapes := len(glob) - len(strings.TrimRight(glob, `\`)); escapes%2 == 1 && glob != line {
			glob += " "
		}
		if glob == "" || glob[0] == '#' {
			continue
		}
		r := rule{dir: strings.TrimSuffix(dir, "/") + "/"}
		glob, r.keep = strings.CutPrefix(glob, "!")
		glob, r.onlyDirs = strings.CutSuffix(glob, "/")
		r.anywhere = !strings.Contains(glob, "/")
		if strings.HasSuffix(glob, "/**") { // to git, this is not the folder itself
			glob += "/*"
		}
		r.glob = asGlob.Replace(strings.TrimPrefix(glob, "/"))
		rs = append(rs, r)
	}
	return rs
}

// ignore judges an absolute path, none of whose folders is ignored.
func (rs rules) ignore(name string, isDir bool) bool {
	name = norm.NFC.String(name)
	for _, r := range slices.Backward(rs) {
		subject := strings.TrimPrefix(name, r.dir)
		if r.anywhere {
			subject = path.Base(name)
		}
		if matched, _ := doublestar.Match(r.glob, subject); matched && (isDir || !r.onlyDirs) {
			return !r.keep
		}
	}
	return false
}
