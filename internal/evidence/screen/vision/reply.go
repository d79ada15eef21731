package vision

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// mark is a box in a model's own coordinates. A point is a mark with no size.
type mark struct{ left, top, right, bottom float64 }

type replyKind int

const (
	unreadable replyKind = iota
	absent
	marked
)

// markFormats are the formats in which models write a place, with boxes first. In them, N stands for a number and _ for
// optional white space.
var markFormats = compileFormats(
	`\(_N_,_N_\)_,_\(_N_,_N_\)`,                // Qwen2-VL
	`[\[(]_N_,_N_,_N_,_N_[\])]`,                // bbox_2d
	`<b?box>_N[\s,]+N[\s,]+N[\s,]+N_</`,        // UI-TARS
	`[\[(]_N_,_N_[\])]`,                        // point_2d, click(start_box='(x,y)'), Click(x, y)
	`<point>_N[\s,]+N_</`,                      // UI-TARS
	`\bx\d?"?_[:=]_"?N"?_,?_"?y\d?"?_[:=]_"?N`, // Holo, and <points x1="" y1="">
	`^_N[\s,]+N_$`,
)

func compileFormats(patterns ...string) (formats []*regexp.Regexp) {
	long := strings.NewReplacer("N", `(-?\d+(?:\.\d+)?)`, "_", `\s*`)
	for _, p := range patterns {
		formats = append(formats, regexp.MustCompile("(?i)"+long.Replace(p)))
	}
	return formats
}

var (
	// commentary matches a model's reasoning and its label for the target, whose numbers are not the answer.
	commentary = regexp.MustCompile(`(?s)^.*\bAction:|"(?:label|thoughts?|description)"\s*:\s*"(?:[^"\\]|\\.)*"|\balt="[^"]*"`)
	denial     = regexp.MustCompile("(?i)\\b(none|no such|there (is|are) no|not (found|there|visible|present)|cannot|can't)\\b|" +
		"^\\s*(```\\w*)?\\s*\\[\\s*\\]")
	// unsupportedFormat matches formats whose numbers mean something else: a corner and a size, or y before x.
	unsupportedFormat = regexp.MustCompile(`"(w|width|box_2d)"\s*:`)
)

// parseReply reads a reply that names exactly one place, or says that there is none. what is the description that the
// model was given.
func parseReply(reply, what string) (mark, replyKind) {
	reply = commentary.ReplaceAllString(reply, "")
	// If the model echoed such a description, it would be mistaken for the answer.
	if len(marksIn(what)) > 0 || denial.MatchString(what) {
		reply = strings.ReplaceAll(reply, what, "")
	}
	marks := marksIn(reply)
	switch denied := denial.MatchString(reply); {
	case denied && len(marks) == 0:
		return mark{}, absent
	case denied || len(marks) != 1 || unsupportedFormat.MatchString(reply):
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
	for _, format := range markFormats {
		for _, match := range format.FindAllStringSubmatch(text, -1) {
			var n []float64
			for _, digits := range match[1:] {
				// A number that is too large becomes infinite, which is out of range.
				number, _ := strconv.ParseFloat(digits, 64)
				n = append(n, number)
			}
			if m := (mark{n[0], n[1], n[len(n)-2], n[len(n)-1]}); !slices.Contains(marks, m) {
				marks = append(marks, m)
			}
		}
		text = format.ReplaceAllString(text, "…")
	}
	return marks
}
