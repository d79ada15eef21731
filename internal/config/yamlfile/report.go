package yamlfile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// report collects the problems of one file.
type report struct {
	file     string
	problems []pendingProblem
	more     int
}

// pendingProblem is a problem whose message is not yet complete. The subject's name is added last, since it may get a
// title later.
type pendingProblem struct {
	subject *Value
	line    int
	message string
}

func (r *report) full() bool { return len(r.problems) == maxProblems }

func (r *report) add(n pendingProblem) {
	if r.full() {
		r.more++
		return
	}
	r.problems = append(r.problems, n)
}

// Err returns an [*Error] with the problems recorded anywhere in the file, or nil if there are none.
func (v *Value) Err() error {
	if len(v.report.problems) == 0 {
		return nil
	}
	err := &Error{File: v.report.file, More: v.report.more}
	for _, n := range v.report.problems {
		err.Problems = append(err.Problems, Problem{n.line, cmp.Or(n.subject.name(), "the file") + " " + n.message})
	}
	slices.SortStableFunc(err.Problems, func(a, b Problem) int { return a.Line - b.Line })
	return err
}

// Failf records a problem, unless the value already has one. The message continues a sentence that starts
// with the value's name, in the form "is wrong; do this".
func (v *Value) Failf(format string, args ...any) {
	if !v.failed {
		v.failed = true
		v.report.add(pendingProblem{v, v.line, fmt.Sprintf(format, args...)})
	}
}

// Failed reports whether the value has a problem, so that checks which depend on it can be skipped.
func (v *Value) Failed() bool { return v.failed }

// Missing records that the value is absent or empty. The hint says what to write.
func (v *Value) Missing(hint string) {
	if v.node == absent {
		v.Failf("is missing; %s", hint)
	} else {
		v.Failf("is empty; %s", hint)
	}
}

// Unknown records that the value is none of the known names. The noun says what it should name, such as
// "sprint".
func (v *Value) Unknown(noun string, known []string) {
	name := v.Text() // This may record a problem itself.
	if !v.failed {
		v.failed = true
		v.reportUnknown(v.line, "names the unknown "+noun, name, known)
	}
}

// reportUnknown records a wrong name, and returns the known name that was probably meant, if any.
func (v *Value) reportUnknown(line int, complaint, name string, known []string) (meant string) {
	// The search is skipped for a problem that will not be shown, since comparing thousands of names with
	// thousands is slow.
	if !v.report.full() {
		meant = nearest(name, known)
	}
	hint := oneOf(known)
	if meant != "" {
		hint = "did you mean " + Quote(meant) + "?"
	}
	v.report.add(pendingProblem{v, line, fmt.Sprintf("%s %s; %s", complaint, Quote(name), hint)})
	return meant
}

// Title sets what messages call the value, as in `sprint "parser"`.
func (v *Value) Title(noun, name string) { v.title = noun + " " + Quote(name) }

// name returns the path to the value from the nearest title. An item of a list has its list's name.
func (v *Value) name() string {
	if v.title != "" || v.parent == nil {
		return v.title
	}
	above := v.parent.name()
	switch {
	case v.parent.node.kind == list:
		return above
	case above == "":
		return formatName(v.key)
	case v.parent.title != "":
		return above + ": " + formatName(v.key)
	default:
		return above + "." + formatName(v.key)
	}
}

var simpleName = regexp.MustCompile(`^[\w-]{1,64}$`)

func formatName(name string) string {
	if simpleName.MatchString(name) {
		return name
	}
	return Quote(name)
}

func oneOf(known []string) string {
	const maxNames = 12
	if len(known) == 0 || len(known) > maxNames {
		return "define it, or correct the name"
	}
	shown := make([]string, len(known))
	for i, name := range known {
		shown[i] = formatName(name)
	}
	return "use one of " + strings.Join(shown, ", ")
}

// nearest returns the known name that is within a few typos of name, or "" if there is none.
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
