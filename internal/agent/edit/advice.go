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

// ambiguousError returns advice that shows where old matches. places holds the index of each match's first line,
// and length is how many lines old has.
func ambiguousError(view string, places []int, length int) error {
	count := fmt.Sprint(len(places))
	if len(places) > maxPlaces {
		count = fmt.Sprint("more than ", maxPlaces)
		places = places[:maxPlaces]
	}
	var quotes []string
	for _, first := range places {
		quotes = append(quotes, fmt.Sprintf("\n\nAt line %d, %s", first+1, quoteLines(view, first-2, first+min(length, 4))))
	}
	return fmt.Errorf("`old` matches %s places, so nothing was written. "+
		"Add neighbouring lines to `old` and `new` until only one matches.%s",
		count, strings.Join(quotes, ""))
}

func alreadyAppliedError(view string, first, last int) error {
	return fmt.Errorf("this edit seems to be applied already, so nothing was written. "+
		"If these lines are what you want, go on to your next step; if not, copy all of them into `old`.\n\nThe file has `new` in %s",
		quoteLines(view, first, last))
}

func wrongSpacingError(view string, first, last int) error {
	return fmt.Errorf("`old` has other indentation or spacing than the file, so nothing was written. "+
		"Copy it exactly, and indent `new` to suit.\n\nThe file has it in %s",
		quoteLines(view, first, last))
}

// notFoundError returns advice for an old that matches nowhere. It shows the most similar lines, if there are any.
func notFoundError(content, spaceNormalized string, old, new []string) error {
	const problem = "`old` is not in the file, so nothing was written."
	first, similar := findSimilar(splitLines(content), old)
	// A short replacement, such as a lone brace, can occur by chance, so it does not show that the edit was
	// applied.
	at := findLines(spaceNormalized, new)
	if len(at) == 1 && len(squeeze(new)) > 6 {
		last := at[0] + len(new) - 1
		if !similar || at[0] <= first+len(old) && first <= last+1 {
			return fmt.Errorf("`old` is not in the file, and %w", alreadyAppliedError(content, at[0], last))
		}
	}
	if !similar {
		return fmt.Errorf("%s Nothing there is like it: check the path, read the file, and copy `old` from it", problem)
	}
	missing := ""
	for _, line := range old[:min(len(old), maxComparedLines)] {
		if !strings.Contains(spaceNormalized, strings.Join(strings.Fields(line), " ")) {
			missing = "\nThis line of `old` is nowhere in the file: " + text.Line(line, maxQuotedWidth)
			break
		}
	}
	return fmt.Errorf("%s Copy `old` exactly from the file's real lines.%s\n\nThe nearest are %s",
		problem, missing, quoteLines(content, first-2, first+len(old)+1))
}

// quoteLines returns the lines first to last of content, counted from 0. The line numbers go above the lines,
// because a model would copy numbers beside them into its next attempt.
func quoteLines(content string, first, last int) string {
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

// lineRange formats a range of line indexes, which count from 0, as line numbers, which count from 1.
func lineRange(first, last int) string {
	if last <= first {
		return fmt.Sprintf("line %d", first+1)
	}
	return fmt.Sprintf("lines %d-%d", first+1, last+1)
}
