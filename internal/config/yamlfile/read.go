// Package yamlfile reads the YAML files that people write for bob, strictly.
//
// [Read] gives the top [Value] of a file. Asking a value for text, a number or
// a field never fails: a mistake is noted with its line, and a zero comes back.
// [Value.Err] then reports all the mistakes together. No message shows a line
// of the source, which may hold a secret.
package yamlfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bob/internal/base/text"
)

// Read parses the file at path. ifMissing tells the user how to get one.
// Its error is an [*Error].
func Read(path, ifMissing string) (*Value, error) {
	data, err := readBounded(path)
	if err != nil {
		return nil, &Error{File: path, Problems: []Problem{*unreadable(err, ifMissing)}, cause: err}
	}
	return Parse(path, data, ifMissing)
}

// Parse is [Read] for what is already in memory.
func Parse(path string, data []byte, ifMissing string) (*Value, error) {
	text, problem := decode(data)
	var top *node
	if problem == nil {
		top, problem = parse(text)
	}
	if problem == nil && top.kind == null {
		problem = problemf(1, "the file is empty; %s", ifMissing)
	}
	if problem != nil {
		return nil, &Error{File: path, Problems: []Problem{*problem}}
	}
	return &Value{report: &report{file: path}, node: top, line: top.line}, nil
}

func readBounded(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxFileBytes+1))
}

func unreadable(err error, ifMissing string) *Problem {
	if errors.Is(err, fs.ErrNotExist) {
		return problemf(0, "there is no such file; %s", ifMissing)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return problemf(0, "cannot be read (%v); name a file that you may read", err)
}

func decode(data []byte) (string, *Problem) {
	if len(data) > maxFileBytes {
		return "", problemf(0, "the file is over %d MiB; shorten or split it", maxFileBytes>>20)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", problemf(0, "the file is not text (%v); save it as UTF-8", err)
	}
	content := text.LF(string(data)) // the parser miscounts lines that end in CRLF
	number := 0
	for line := range strings.Lines(content) {
		number++
		if !text.IsText(line) {
			return "", problemf(number, "this line is not UTF-8 text; save the file as UTF-8")
		}
	}
	return content, nil
}
