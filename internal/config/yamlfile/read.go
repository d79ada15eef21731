// Package yamlfile reads the YAML files that users write for bob, strictly.
//
// [Read] returns the top [Value] of a file. Asking a value for text, a number or a field never fails: a
// problem is recorded with its line, and a zero value is returned. [Value.Err] then reports all the problems
// together. No message shows a line of the source, which may contain a secret.
package yamlfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"bob/internal/base/text"
)

// Read parses the file at path. The hint ifMissing tells the user what to do if the file is missing or empty.
// The error is an [*Error].
func Read(path, ifMissing string) (*Value, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, readError(path, err, ifMissing)
	}
	defer f.Close()
	return readFrom(f, path, ifMissing)
}

// Parse is like [Read], for a file that is already in memory.
func Parse(path string, data []byte, ifMissing string) (*Value, error) {
	return readFrom(bytes.NewReader(data), path, ifMissing)
}

func readFrom(r io.Reader, path, ifMissing string) (*Value, error) {
	// Read also converts line endings, which matters because the parser miscounts lines that end in CRLF.
	content, err := text.Read(r, maxFileBytes)
	if err != nil {
		return nil, readError(path, err, ifMissing)
	}
	var top *node
	problem := checkIsText(content)
	if problem == nil {
		top, problem = parse(content)
	}
	if problem == nil && top.kind == null {
		problem = problemf(1, "the file is empty; %s", ifMissing)
	}
	if problem != nil {
		return nil, &Error{File: path, Problems: []Problem{*problem}}
	}
	return &Value{report: &report{file: path}, node: top, line: top.line}, nil
}

// readError explains why a file could not be read.
func readError(path string, err error, ifMissing string) *Error {
	var problem *Problem
	switch {
	case errors.Is(err, fs.ErrNotExist):
		problem = problemf(0, "there is no such file; %s", ifMissing)
	case errors.Is(err, text.ErrTooLong):
		problem = problemf(0, "the file is over %d MiB; shorten or split it", maxFileBytes>>20)
	default:
		reason := err
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			reason = pathErr.Err // The path is already at the start of the message.
		}
		problem = problemf(0, "cannot be read (%v); name a file that you may read", reason)
	}
	return &Error{File: path, Problems: []Problem{*problem}, cause: err}
}

// checkIsText returns a problem for the first line that is not UTF-8 text.
func checkIsText(content string) *Problem {
	number := 0
	for line := range strings.Lines(content) {
		number++
		if !text.IsText(line) {
			return problemf(number, "this line is not UTF-8 text; save the file as UTF-8")
		}
	}
	return nil
}
