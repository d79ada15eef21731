package vision

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// mark is a box in a model's own coordinates. A point is one with no size.
type mark struct{ left, top, right, bottom float64 }

type replyKind int

const (
	unreadable replyKind = iota
	absent
	marked
)

// forms are the ways in which models write a place, boxes first. N is a number, and _ is any space.
var forms = compile(
	`\(_N_,_N_\)_,_\(_N_,_N_\)`,                // Qwen2-VL
	`[\[(]_N_,_N_,_N_,_N_[\])]`,                // bbox_2d
	`<b?box>_N[\s,]+N[\s,]+N[\s,]+N_</`,        // UI-TARS
	`[\[(]_N_,_N_[\])]`,                        // point_2d, click(start_box='(x,y)'), Click(x, y)
	`<point>_N[\s,]+N_</`,                      // UI-TARS
	`\bx\d?"?_[:=]_"?N"?_,?_"?y\d?"?_[:=]_"?N`, // Holo, and <points x1="" y1="">
	`^_N[\s,]+N_$`,
)

func compile(patterns ...string) (forms []*regexp.Regexp) {
	long := strings.NewReplacer("N", `(-?\d+(?:\.\d+)?)`, "_", `\s*`)
	for _, p := range patterns {
		forms = append(forms, regexp.MustCompile("(?i)"+long.Replace(p)))
	}
	return forms
}

var (
	// aside is a model's thoughts, and its name for the target.
	aside  = regexp.MustCompile(`(?s)^.*\bAction:|"(?:label|thoughts?|description)"\s*:\s*"(?:[^"\\]|\\.)*"|\balt="[^"]*"`)
	denial = regexp.MustCompile("(?i)\\b(none|no such|there (is|are) no|not (found|there|visible|present)|cannot|can't)\\b|^\\s*(```\\w*)?\\s*\\[\\s*\\]")
	// foreign is a form whose numbers mean something else: a corner and a size, or y before x.
	foreign = regexp.MustCompile(`"(w|width|box_2d)"\s*:`)
)

// parse reads a reply that names exactly one place, or says that there is none.
func parse(reply, what string) (mark, replyKind) {
	reply = aside.ReplaceAllString(reply, "")
	if len(marksIn(what)) > 0 || denial.MatchString(what) { // said back, it would pass for the answer
		reply = strings.ReplaceAll(reply, what, "")
	}
	marks := marksIn(reply)
	switch denied := denial.MatchString(reply); {
	case denied && len(marks) == 0:
		return mark{}, absent
	case denied || len(marks) != 1 || foreign.MatchString(reply):
		return mark{}, unreadable
	}
	m := marks[0]
	point := m.left == m.right && m.top == m.bottom
	box := m.left < m.right && m.top < m.bottom
	// Numbers up to 1 are fractions, or the zeros of a model that found nothing.
	if (point || box) && max(m.right, m.bottom) > 1 {
		return m, marked
	}
	return mark{}, unreadable
}

func marksIn(text string) (marks []mark) {
	for _, form := range forms {
		for _, match := range form.FindAllStringSubmatch(text, -1) {
			var n []float64
			for _, digits := range match[1:] {
				number, _ := strconv.ParseFloat(digits, 64) // one that is too large is infinite, and so out of range
				n = append(n, number)
			}
			if m := (mark{n[0], n[1], n[len(n)-2], n[len(n)-1]}); !slices.Contains(marks, m) {
				marks = append(marks, m)
			}
		}
		text = form.ReplaceAllString(text, "…")
	}
	return marks
}
