package yamlfile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// report gathers the mistakes of one file.
type report struct {
	file  string
	notes []note
	more  int
}

// note waits for its subject's name, since a title may be given later.
type note struct {
	subject *Value
	line    int
	message string
}

func (r *report) full() bool { return len(r.notes) == maxProblems }

func (r *report) add(n note) {
	if r.full() {
		r.more++
		return
	}
	r.notes = append(r.notes, n)
}

// Err is an [*Error] with the mistakes noted anywhere in the file, or nil.
func (v *Value) Err() error {
	if len(v.report.notes) == 0 {
		return nil
	}
	err := &Error{File: v.report.file, More: v.report.more}
	for _, n := range v.report.notes {
		err.Problems = append(err.Problems, Problem{n.line, cmp.Or(n.subject.name(), "the file") + " " + n.message})
	}
	slices.SortStableFunc(err.Problems, func(a, b Problem) int { return a.Line - b.Line })
	return err
}

// Failf notes a mistake, unless the value has one already. The message goes on
// from the value's name, in the form "is wrong; mend it so".
func (v *Value) Failf(format string, args ...any) {
	if !v.failed {
		v.failed = true
		v.report.add(note{v, v.line, fmt.Sprintf(format, args...)})
	}
}

// Failed says whether the value has a mistake, so that checks which build on it can hold back.
func (v *Value) Failed() bool { return v.failed }

// Missing notes that the value is absent or empty.
func (v *Value) Missing(mend string) {
	if v.node == absent {
		v.Failf("is missing; %s", mend)
	} else {
		v.Failf("is empty; %s", mend)
	}
}

// Unknown notes that the value names no known thing of its sort, such as "sprint".
func (v *Value) Unknown(sort string, known []string) {
	if name := v.Text(); !v.failed {
		v.failed = true
		v.unknown(v.line, "names the unknown "+sort, name, known)
	}
}

// unknown notes a wrong name, and returns the known one that was likely meant.
func (v *Value) unknown(line int, complaint, name string, known []string) (meant string) {
	if !v.report.full() { // comparing thousands of names with thousands would be slow
		meant = nearest(name, known)
	}
	mend := oneOf(known)
	if meant != "" {
		mend = "did you mean " + Quote(meant) + "?"
	}
	v.report.add(note{v, line, fmt.Sprintf("%s %s; %s", complaint, Quote(name), mend)})
	return meant
}

// Title names the value in messages, as in `sprint "parser"`.
func (v *Value) Title(sort, name string) { v.title = sort + " " + Quote(name) }

// name is the path to the value from the nearest title. An item goes by its list's name.
func (v *Value) name() string {
	if v.title != "" || v.parent == nil {
		return v.title
	}
	above := v.parent.name()
	switch {
	case v.parent.node.kind == list:
		return above
	case above == "":
		return show(v.key)
	case v.parent.title != "":
		return above + ": " + show(v.key)
	default:
		return above + "." + show(v.key)
	}
}

var simpleName = regexp.MustCompile(`^[\w-]{1,64}$`)

func show(name string) string {
	if simpleName.MatchString(name) {
		return name
	}
	return Quote(name)
}

func oneOf(known []string) string {
	const most = 12
	if len(known) == 0 || len(known) > most {
		return "define it, or correct the name"
	}
	shown := make([]string, len(known))
	for i, name := range known {
		shown[i] = show(name)
	}
	return "use one of " + strings.Join(shown, ", ")
}

// nearest is the known name within a few slips of name, if there is one.
func nearest(name string, known []string) string {
	if len(name) > maxKeyBytes {
		return ""
	}
	name = strings.ToLower(name)
	best := ""
	bound := min(len(name)/4+2, len(name))
	for _, candidate := range known {
		if d := levenshtein.ComputeDistance(name, strings.ToLower(candidate)); d < bound {
			best = candidate
			bound = d
		}
	}
	return best
}
