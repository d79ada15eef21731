package yamlfile

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"bob/internal/base/text"
)

// Error is all that is wrong with one file.
type Error struct {
	File     string
	Problems []Problem // in the order of their lines
	More     int       // problems found but not kept

	cause error // why the file could not be read
}

// Problem is one mistake.
type Problem struct {
	Line    int    // 0 when it concerns the whole file
	Message string // what is wrong; how to mend it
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
		lines = append(lines, fmt.Sprintf("%s: and %d more; mend those above first", e.File, e.More))
	}
	return text.Sanitize(strings.Join(lines, "\n"))
}

// Unwrap lets a caller tell a missing file with [errors.Is].
func (e *Error) Unwrap() error { return e.cause }

func problemf(line int, format string, args ...any) *Problem {
	return &Problem{Line: line, Message: fmt.Sprintf(format, args...)}
}

// Quote makes text from a file fit for a message: escaped, and cut if long.
func Quote(text string) string {
	const most = 80
	if utf8.RuneCountInString(text) > most {
		return fmt.Sprintf("%.*q…", most, text)
	}
	return strconv.Quote(text)
}
