package yamlfile

import "github.com/goccy/go-yaml/token"

const (
	maxFileBytes     = 8 << 20
	maxExpandedBytes = 32 << 20 // with every alias written out
	maxDepth         = 32
	maxKeyBytes      = 256
	maxEntries       = 50_000 // of one list or map
	maxNumber        = 1e12
	maxProblems      = 50
)

// shape follows the nesting of a file token by token. The parser's time and
// memory grow with the square of depth and width, so those are bounded first.
type shape struct {
	blocks   []block // the open indented lists and maps
	brackets int     // the open [ and {
}

type block struct{ column, entries int }

func (s *shape) add(tk *token.Token) *Problem {
	line := tk.Position.Line
	switch tk.Type {
	case token.SequenceStartType, token.MappingStartType:
		s.brackets++
	case token.SequenceEndType, token.MappingEndType:
		s.brackets = max(s.brackets-1, 0)
	case token.SequenceEntryType, token.MappingKeyType:
		s.enter(tk.Position.Column)
	case token.MappingValueType:
		if tk.Prev == nil {
			return nil
		}
		if len(tk.Prev.Value) > maxKeyBytes {
			return problemf(line, "the name before a colon is over %d bytes; shorten it, or put the whole text in quotes", maxKeyBytes)
		}
		if s.brackets == 0 {
			s.enter(tk.Prev.Position.Column)
		}
	default:
		return nil
	}
	if len(s.blocks)+s.brackets > maxDepth {
		return problemf(line, "lists and maps nest more than %d deep; flatten them", maxDepth)
	}
	if n := len(s.blocks); n > 0 && s.blocks[n-1].entries > maxEntries {
		return problemf(line, "a list or map has over %d entries; shorten it", maxEntries)
	}
	return nil
}

// enter counts an entry that starts at column.
func (s *shape) enter(column int) {
	n := len(s.blocks)
	for n > 0 && s.blocks[n-1].column > column {
		n--
	}
	s.blocks = s.blocks[:n]
	if n == 0 || s.blocks[n-1].column < column {
		s.blocks = append(s.blocks, block{column: column})
	}
	s.blocks[len(s.blocks)-1].entries++
}
