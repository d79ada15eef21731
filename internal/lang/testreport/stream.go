package testreport

import (
	"bytes"
	"io"

	"bob/internal/lang"
	"bob/internal/lang/spec"
)

// maxLineBytes is far more than any line of results has. A runner splits long output itself.
const maxLineBytes = 1 << 20

// Stream reads per-test results from the standard output of a command such as
// "go test -json" or "cargo test", in bounded memory.
type Stream struct {
	other   io.Writer
	readers []spec.OutputReader
	line    []byte
	// overlong is set while the current line is too long to be a result, and is being passed on.
	overlong bool
}

// NewStream returns a stream that passes on to other whatever is not a runner's data.
// A failure to write there is ignored, because it must not cut the report short.
func NewStream(other io.Writer) *Stream {
	if other == nil {
		other = io.Discard
	}
	s := &Stream{other: other}
	for _, r := range lang.Runners() {
		if r.NewReader != nil {
			s.readers = append(s.readers, r.NewReader())
		}
	}
	return s
}

// Write never fails.
func (s *Stream) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if s.overlong || len(s.line)+len(part) > maxLineBytes {
			_, _ = s.other.Write(s.line)
			_, _ = s.other.Write(part)
			s.line = s.line[:0]
			s.overlong = true
		} else {
			s.line = append(s.line, part...)
		}
		if part[len(part)-1] == '\n' {
			s.endLine()
		}
	}
	return len(p), nil
}

// Report ends the stream, so that a test or suite that is still running has failed.
// It also returns whether the output was that of a runner that names its tests.
func (s *Stream) Report() (r Report, found bool) {
	s.endLine()
	var all []Test
	for _, reader := range s.readers {
		tests, recognised := reader.Finish()
		found = found || recognised
		for _, t := range tests {
			all = append(all, Test(t))
		}
	}
	return newReport(all), found
}

// endLine offers the current line to each reader in turn, and passes it on if none consumes it.
func (s *Stream) endLine() {
	line := s.line
	s.line = s.line[:0]
	s.overlong = false
	if len(line) == 0 {
		return
	}
	line = withoutColour(line)
	for _, reader := range s.readers {
		if reader.ReadLine(line) {
			return
		}
	}
	_, _ = s.other.Write(line)
}
