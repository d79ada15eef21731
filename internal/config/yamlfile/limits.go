package yamlfile

import (
	"strings"

	"github.com/goccy/go-yaml/token"
)

const (
	maxFileBytes     = 8 << 20
	maxExpandedBytes = 32 << 20 // with every alias written out
	maxPunctuation   = 1_000_000
	maxDepth         = 32
	maxKeyBytes      = 256
	maxItems         = 50_000 // in one list
	maxFields        = 1000   // in one map
	maxNumber        = 1e12
	maxProblems      = 50
)

// punctuation are the characters that can each become a token. They are counted before lexing, because a token
// takes hundreds of bytes.
const punctuation = "[]{},:-"

func checkPunctuation(text string) *Problem {
	n := 0
	for _, mark := range punctuation {
		n += strings.Count(text, string(mark))
	}
	if n > maxPunctuation {
		return problemf(0, "the file has over %d of the characters %s; shorten or split it", maxPunctuation, punctuation)
	}
	return nil
}

// nestingTracker tracks the nesting of a file token by token. The parser's time and memory grow with the square of
// depth and width, so those are checked before it runs.
type nestingTracker struct {
	indented []level
	// bracketed lists the levels that are open inside the last indented one.
	bracketed []level
}

// level is an open list or map.
type level struct {
	column  int
	isMap   bool
	entries int
}

func (s *nestingTracker) add(tk *token.Token) *Problem {
	line := tk.Position.Line
	inner := len(s.bracketed) - 1
	switch tk.Type {
	case token.SequenceStartType, token.MappingStartType:
		s.bracketed = append(s.bracketed, level{isMap: tk.Type == token.MappingStartType, entries: 1})
	case token.SequenceEndType, token.MappingEndType:
		s.bracketed = s.bracketed[:max(inner, 0)]
	case token.CollectEntryType:
		if inner >= 0 {
			return s.bracketed[inner].count(line)
		}
	case token.SequenceEntryType:
		return s.enter(tk, false)
	case token.MappingKeyType:
		return s.enter(tk, true)
	case token.MappingValueType:
		if tk.Prev != nil && len(tk.Prev.Value) > maxKeyBytes {
			return problemf(line, "the name before a colon is over %d bytes; shorten it, or put the whole text in quotes", maxKeyBytes)
		}
		if tk.Prev != nil && inner < 0 {
			return s.enter(tk.Prev, true)
		}
	default:
	}
	return s.checkDepth(line)
}

// enter counts an entry, starting at tk, of an indented list or map.
func (s *nestingTracker) enter(tk *token.Token, isMap bool) *Problem {
	column := tk.Position.Column
	n := len(s.indented)
	// Close the levels that this entry ends. A list may be in the same column as its parent's fields, and the next field ends it.
	for ; n > 0; n-- {
		open := s.indented[n-1]
		ended := open.column > column || (open.column == column && isMap && !open.isMap)
		if !ended {
			break
		}
	}
	s.indented = s.indented[:n]
	if n == 0 || s.indented[n-1].column < column || s.indented[n-1].isMap != isMap {
		s.indented = append(s.indented, level{column: column, isMap: isMap})
	}
	if problem := s.checkDepth(tk.Position.Line); problem != nil {
		return problem
	}
	return s.indented[len(s.indented)-1].count(tk.Position.Line)
}

func (s *nestingTracker) checkDepth(line int) *Problem {
	if len(s.indented)+len(s.bracketed) > maxDepth {
		return problemf(line, "lists and maps nest more than %d deep; flatten them", maxDepth)
	}
	return nil
}

func (l *level) count(line int) *Problem {
	l.entries++
	switch {
	case l.isMap && l.entries > maxFields:
		return problemf(line, "a map has over %d fields; shorten it", maxFields)
	case l.entries > maxItems:
		return problemf(line, "a list has over %d items; shorten it", maxItems)
	default:
		return nil
	}
}
