package testreport

import (
	"bytes"
	"encoding/json"
	"io"
	"regexp"
	"slices"
)

// maxLine is far above any real event: go test splits long output itself.
const maxLine = 1 << 20

// Stream reads the standard output of a command that runs "go test -json"
// or "cargo test", in bounded memory.
type Stream struct {
	other    io.Writer
	line     []byte
	overlong bool // the current line is no event, and is being passed on
	found    bool
	run      goRun
	rust     libtest
}

// NewStream passes whatever is not a Go test event on to other. A failure to
// write there is ignored, because it must not cut the report short.
func NewStream(other io.Writer) *Stream {
	if other == nil {
		other = io.Discard
	}
	return &Stream{other: other, run: newGoRun(), rust: libtest{room: maxHeld}}
}

// Write never fails.
func (g *Stream) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if g.overlong || len(g.line)+len(part) > maxLine {
			_, _ = g.other.Write(g.line)
			_, _ = g.other.Write(part)
			g.line = g.line[:0]
			g.overlong = true
		} else {
			g.line = append(g.line, part...)
		}
		if part[len(part)-1] == '\n' {
			g.endLine()
		}
	}
	return len(p), nil
}

// Report ends the stream: a test or package that is still running has failed.
// found says whether the output was that of a runner that names its tests.
func (g *Stream) Report() (r Report, found bool) {
	g.endLine()
	tests, found := g.rust.finish()
	if g.found {
		tests = append(tests, g.run.finish()...)
	}
	return newReport(tests), found || g.found
}

// Before Go 1.24, a package that did not build is reported outside the JSON.
var goBuildFailed = regexp.MustCompile(`^FAIL\s+(\S+) \[(?:build|setup) failed\]`)

func (g *Stream) endLine() {
	if e, ok := parseGoEvent(g.line); ok {
		g.found = true
		g.run.apply(e)
	} else if len(g.line) > 0 {
		if m := goBuildFailed.FindSubmatch(g.line); m != nil {
			g.run.apply(goEvent{Action: "output", Package: string(m[1]), Output: string(m[0])})
			g.run.apply(goEvent{Action: "fail", Package: string(m[1])})
		}
		g.rust.read(g.line)
		_, _ = g.other.Write(g.line)
	}
	g.line = g.line[:0]
	g.overlong = false
}

// goEvent is described by "go doc test2json" and "go help buildjson".
type goEvent struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
}

var goActions = []string{
	"output", "run", "pass", "fail", "skip", "start", "pause", "cont",
	"bench", "attr", "artifacts", "build-output", "build-fail",
}

func parseGoEvent(line []byte) (e goEvent, ok bool) {
	// Unmarshal ignores the case of keys, and would take a program's log for events.
	if !bytes.Contains(line, []byte(`"Action"`)) || json.Unmarshal(line, &e) != nil {
		return e, false
	}
	return e, slices.Contains(goActions, e.Action) && (e.Package != "" || e.ImportPath != "")
}
