package edit

import (
	"fmt"
	"strings"

	"bob/internal/base/text"
)

const (
	maxQuotedLines = 30
	maxQuotedWidth = 200
)

func ambiguous(text string, places []int, length int) error {
	count := fmt.Sprint(len(places))
	if len(places) > maxPlaces {
		count = fmt.Sprint("more than ", maxPlaces)
		places = places[:maxPlaces]
	}
	var quotes []string
	for _, first := range places {
		quotes = append(quotes, fmt.Sprintf("\n\nAt line %d, %s", first+1, quote(text, first-2, first+min(length, 4))))
	}
	return fmt.Errorf("`old` matches %s places, so nothing was written. Add neighbouring lines to `old` and `new` until only one matches.%s",
		count, strings.Join(quotes, ""))
}

func alreadyApplied(text string, first, last int) error {
	return fmt.Errorf("this edit seems to be applied already, so nothing was written. If these lines are what you want, go on to your next step; if not, copy all of them into `old`.\n\nThe file has `new` in %s",
		quote(text, first, last))
}

func wrongSpacing(text string, first, last int) error {
	return fmt.Errorf("`old` has other indentation or spacing than the file, so nothing was written. Copy it exactly, and indent `new` to suit.\n\nThe file has it in %s",
		quote(text, first, last))
}

func notFound(content, squeezed string, old, new []string) error {
	const problem = "`old` is not in the file, so nothing was written."
	first, similar := nearest(lines(content), old)
	// A short new, such as a lone brace, turns up anywhere by chance.
	if at := findLines(squeezed, new); len(at) == 1 && len(squeeze(new)) > 6 {
		last := at[0] + len(new) - 1
		if !similar || at[0] <= first+len(old) && first <= last+1 {
			return fmt.Errorf("`old` is not in the file, and %w", alreadyApplied(content, at[0], last))
		}
	}
	if !similar {
		return fmt.Errorf("%s Nothing there is like it: check the path, read the file, and copy `old` from it", problem)
	}
	missing := ""
	for _, line := range old[:min(len(old), maxCompared)] {
		if !strings.Contains(squeezed, strings.Join(strings.Fields(line), " ")) {
			missing = "\nThis line of `old` is nowhere in the file: " + text.Line(line, maxQuotedWidth)
			break
		}
	}
	return fmt.Errorf("%s Copy `old` exactly from the file's real lines.%s\n\nThe nearest are %s",
		problem, missing, quote(content, first-2, first+len(old)+1))
}

// quote shows lines of text, counted from 0. The numbers stand above the lines,
// not beside them, where a model would copy them into its next attempt.
func quote(content string, first, last int) string {
	first = max(first, 0)
	var shown []string
	n := 0
	for line := range strings.Lines(content) {
		if n > last || len(shown) == maxQuotedLines {
			break
		}
		n++
		if n > first {
			line = strings.TrimSuffix(line, "\n")
			if len(line) > maxQuotedWidth {
				line = strings.ToValidUTF8(line[:maxQuotedWidth], "") + "[…]"
			}
			shown = append(shown, text.Sanitize(line))
		}
	}
	return lineRange(first, first+len(shown)-1) + ":\n" + strings.Join(shown, "\n")
}

// lineRange names lines, given from 0, as a reader counts them.
func lineRange(first, last int) string {
	if last <= first {
		return fmt.Sprintf("line %d", first+1)
	}
	return fmt.Sprintf("lines %d-%d", first+1, last+1)
}
