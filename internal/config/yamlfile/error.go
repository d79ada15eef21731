package yamlfile

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"bob/internal/base/text"
)

// Error lists the problems of one file.
type Error struct {
	File string
	// Problems are in the order of their lines.
	Problems []Problem
	// More counts the problems that were found but not kept.
	More int

	// cause is why the file could not be read, if that is the problem.
	cause error
}

// Problem is one mistake in a file.
type Problem struct {
	// Line is 0 for a problem of the whole file.
	Line int
	// Message says what is wrong, and then how to fix it.
	Message string
}

// Error gives each problem a line of its own.
func (e *Error) Error() string {
	var lines []string
	for _, p := range e.Problems {
		place := e.File
		if p.Line > 0 {
			place += ":" + strconv.Itoa(p.Line)
		}
		lines = append(lines, place+": "+p.Message)
	}
	if e.More > 0 {
		lines = append(lines, fmt.Sprintf("%s: and %d more; fix those above first", e.File, e.More))
	}
	return text.Sanitize(strings.Join(lines, "\n"))
}

// Unwrap lets a caller detect a missing file with [errors.Is].
func (e *Error) Unwrap() error { return e.cause }

func problemf(line int, format string, args ...any) *Problem {
	return &Problem{Line: line, Message: fmt.Sprintf(format, args...)}
}

// Quote returns text from a file in a form for a message: quoted, escaped, and cut if it is long.
func Quote(text string) string {
	const maxRunes = 80
	if utf8.RuneCountInString(text) > maxRunes {
		return fmt.Sprintf("%.*q…", maxRunes, text)
	}
	return strconv.Quote(text)
}
