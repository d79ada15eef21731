package lang

import (
	"slices"
	"strings"
)

// Span is a range of bytes. To is not part of it.
type Span struct{ From, To int }

// Code is a source file, read just far enough to find one's way by its brackets.
type Code struct {
	Language Language
	Text     string
	Mask     string // as [Mask] gives it
	Strings  []Span // the insides of string literals
	comments []Span
	partners map[int]int // of each bracket that has one
	lines    []int       // where each starts
}

// Scan reads a file, however broken.
func Scan(path, content string) *Code {
	l := lex(LanguageOf(path), content)
	c := &Code{Language: l.lang, Text: content, Mask: l.masked(), Strings: l.strings, comments: l.comments, partners: map[int]int{}, lines: []int{0}}
	var open []int
	for i, b := range l.mask {
		switch b {
		case '\n':
			c.lines = append(c.lines, i+1)
		case '(', '[', '{':
			open = append(open, i)
		case ')', ']', '}':
			if last := len(open) - 1; last >= 0 {
				c.partners[open[last]], c.partners[i] = i, open[last]
				open = open[:last]
			}
		}
	}
	for _, i := range open {
		c.partners[i] = len(content) - 1
	}
	return c
}

// LineAt is the line, from 1, that holds an offset.
func (c *Code) LineAt(offset int) int {
	n, _ := slices.BinarySearch(c.lines, offset+1)
	return n
}

// Line is the code on line n, without the blanks and comments around it. It is
// empty if there is no such line.
func (c *Code) Line(n int) Span {
	if n < 1 || n > len(c.lines) {
		return Span{}
	}
	line, _, _ := strings.Cut(c.Mask[c.lines[n-1]:], "\n")
	return c.Trim(Span{c.lines[n-1], c.lines[n-1] + len(line)})
}

// Trim is s without the blanks and comments around it.
func (c *Code) Trim(s Span) Span {
	s.To = s.From + len(strings.TrimRight(c.Mask[s.From:s.To], blanks))
	s.From = s.To - len(strings.TrimLeft(c.Mask[s.From:s.To], blanks))
	return s
}

// Skip is the offset after the byte at i, or after its partner if it opens a bracket.
func (c *Code) Skip(i int) int { return min(max(i, c.partners[i])+1, len(c.Mask)) }

// Around is the offset of the bracket that i is in, or -1.
func (c *Code) Around(i int) int {
	for i--; i >= 0 && strings.IndexByte("([{", c.Mask[i]) < 0; i-- {
		if open, ok := c.partners[i]; ok {
			i = open
		}
	}
	return i
}

// Find is the offset of the first of stops from i on, outside any brackets that
// open on the way; or else of the end of the brackets or file that i is in.
func (c *Code) Find(i int, stops string) int {
	for stops += ")]}"; i < len(c.Mask) && strings.IndexByte(stops, c.Mask[i]) < 0; {
		i = c.Skip(i)
	}
	return i
}

// At is the masked byte at i, or 0 outside the file.
func (c *Code) At(i int) byte {
	if i < 0 || i >= len(c.Mask) {
		return 0
	}
	return c.Mask[i]
}

// Next is the offset of the first code from i on.
func (c *Code) Next(i int) int { return len(c.Mask) - len(strings.TrimLeft(c.Mask[i:], blanks)) }

// Previous is the offset of the last code before i, or -1.
func (c *Code) Previous(i int) int { return len(strings.TrimRight(c.Mask[:i], blanks)) - 1 }

// End is where the statement or expression that starts at i ends: at one of
// stops, or at the end of a line that nothing continues.
func (c *Code) End(i int, stops string) int {
	for {
		end := c.Find(i, stops+"\n\"'`")
		switch b := c.At(end); b {
		case '"', '\'', '`': // triple quotes are three literals in a row
			i = end + strings.IndexByte(c.Mask[end+1:], b) + 2
		case '\n':
			if !c.continues(end) {
				return end
			}
			i = c.Next(end)
		default:
			return end
		}
	}
}

func (c *Code) continues(newline int) bool {
	last := c.Previous(newline)
	if c.Language == Python {
		return c.At(last) == '\\'
	}
	before := c.Mask[:last+1]
	open := strings.IndexByte("=&|?:.+-*", c.At(last)) >= 0 || strings.HasSuffix(before, "=>")
	return open && !strings.HasSuffix(before, "++") && !strings.HasSuffix(before, "--") ||
		strings.IndexByte(".?:&|+-", c.At(c.Next(newline))) >= 0
}
