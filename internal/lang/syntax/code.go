package syntax

import (
	"slices"
	"strings"

	"bob/internal/base/text"
)

// Blanks are the bytes that separate code in a mask.
const Blanks = " \t\r\n"

// Span is a range of bytes. To is not part of it.
type Span struct{ From, To int }

// Range returns the span between two offsets, which is empty if they are in the wrong order.
func Range(from, to int) Span { return Span{from, max(from, to)} }

// Definition is a function, method or named test, by its bytes. Its span includes decorators and attributes.
type Definition struct {
	Name string
	Span
	// Body is the offset at which the signature ends.
	Body int
}

// Code is a source file, read just far enough to find one's way by its brackets.
type Code struct {
	// Text is the decoded file, to which all offsets refer.
	Text string
	// Prefix is what decoding took off the front. Put it back before an edited Text is written.
	Prefix string
	// Mask is Text with comments and the insides of literals blanked. Offsets, line ends and quotes stay.
	Mask string
	// Comments are the comments, and Strings the insides of string literals, in order.
	Comments, Strings []Span

	lexicon    *Lexicon
	literals   []Span      // with their quotes
	partners   map[int]int // the offset of each bracket's counterpart
	lineStarts []int
}

// Scan reads a file, however broken it is.
func Scan(lexicon *Lexicon, content string) *Code {
	l := lex(lexicon, text.Decode([]byte(content)))
	c := &Code{
		Text: l.text, Mask: string(l.mask), Comments: l.comments, Strings: l.strings,
		lexicon: lexicon, literals: l.literals, partners: map[int]int{}, lineStarts: []int{0},
	}
	if prefix, ok := strings.CutSuffix(content, c.Text); ok {
		c.Prefix = prefix
	}
	var open []int
	for i, b := range l.mask {
		switch b {
		case '\n':
			c.lineStarts = append(c.lineStarts, i+1)
		case '(', '[', '{':
			open = append(open, i)
		case ')', ']', '}':
			if last := len(open) - 1; last >= 0 {
				c.partners[open[last]] = i
				c.partners[i] = open[last]
				open = open[:last]
			}
		}
	}
	for _, i := range open {
		c.partners[i] = len(c.Text) - 1
	}
	return c
}

// TextOf returns the text of a span.
func (c *Code) TextOf(s Span) string { return c.Text[s.From:s.To] }

// MaskOf returns the masked text of a span.
func (c *Code) MaskOf(s Span) string { return c.Mask[s.From:s.To] }

// LineAt returns the number, from 1, of the line that contains an offset.
func (c *Code) LineAt(offset int) int {
	n, _ := slices.BinarySearch(c.lineStarts, offset+1)
	return n
}

// WholeLine returns the line that contains an offset, without its newline.
func (c *Code) WholeLine(offset int) Span {
	rest, _, _ := strings.Cut(c.Mask[offset:], "\n")
	return Span{c.LineStart(offset), offset + len(rest)}
}

// LineStart returns the start of the line that contains an offset.
func (c *Code) LineStart(offset int) int { return c.lineStarts[c.LineAt(offset)-1] }

// Line returns the code on line n, without the blanks and comments around it. It is empty if there is no such line.
func (c *Code) Line(n int) Span {
	if n < 1 || n > len(c.lineStarts) {
		return Span{}
	}
	return c.Trim(c.WholeLine(c.lineStarts[n-1]))
}

// Trim returns s without the blanks and comments around it.
func (c *Code) Trim(s Span) Span {
	s.To = s.From + len(strings.TrimRight(c.MaskOf(s), Blanks))
	s.From = s.To - len(strings.TrimLeft(c.MaskOf(s), Blanks))
	return s
}

// Skip returns the offset after the byte at i, or after its closing bracket if that byte opens one.
func (c *Code) Skip(i int) int { return min(max(i, c.partners[i])+1, len(c.Mask)) }

// Opener returns the offset of the bracket that the byte at i closes, or i if it closes none.
func (c *Code) Opener(i int) int {
	if partner, ok := c.partners[i]; ok {
		return min(i, partner)
	}
	return i
}

// Around returns the offset of the innermost bracket that is open at i, or -1.
func (c *Code) Around(i int) int {
	i--
	for i >= 0 && strings.IndexByte("([{", c.Mask[i]) < 0 {
		i = c.Opener(i) - 1
	}
	return i
}

// Find returns the offset of the first of stops from i on, outside any brackets that open on the way.
// If there is none, it returns the end of the brackets or file that i is in.
func (c *Code) Find(i int, stops string) int {
	stops += ")]}"
	for i < len(c.Mask) && strings.IndexByte(stops, c.Mask[i]) < 0 {
		i = c.Skip(i)
	}
	return i
}

// At returns the masked byte at i, or 0 outside the file.
func (c *Code) At(i int) byte {
	if i < 0 || i >= len(c.Mask) {
		return 0
	}
	return c.Mask[i]
}

// IsAt reports whether the masked byte at i is one of a set.
func (c *Code) IsAt(i int, set string) bool { return strings.IndexByte(set, c.At(i)) >= 0 }

// Next returns the offset of the first code from i on.
func (c *Code) Next(i int) int { return len(c.Mask) - len(strings.TrimLeft(c.Mask[i:], Blanks)) }

// Previous returns the offset of the last code before i, or -1.
func (c *Code) Previous(i int) int { return len(strings.TrimRight(c.Mask[:i], Blanks)) - 1 }

// End returns where the statement or expression that starts at i ends:
// at one of stops, or at the end of a line that nothing continues.
func (c *Code) End(i int, stops string) int {
	for {
		end := c.Find(i, stops+"\n\"'`")
		switch b := c.At(end); b {
		case '"', '\'', '`':
			// Triple quotes are skipped as three literals in a row.
			i = end + strings.IndexByte(c.Mask[end+1:], b) + 2
		case '\n':
			if !c.continuesAfter(end) {
				return end
			}
			i = c.Next(end)
		default:
			return end
		}
	}
}

// continuesAfter reports whether a statement goes on past the newline at an offset.
func (c *Code) continuesAfter(newline int) bool {
	last := c.Previous(newline)
	switch c.lexicon.Layout {
	case Semicolons:
		return true
	case Indented:
		return c.At(last) == '\\'
	default:
		before := c.Mask[:last+1]
		endsInOperator := c.IsAt(last, "=&|?:.+-*") || strings.HasSuffix(before, "=>")
		endsInStep := strings.HasSuffix(before, "++") || strings.HasSuffix(before, "--")
		return endsInOperator && !endsInStep || c.IsAt(c.Next(newline), ".?:&|+-")
	}
}
