package testreport

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"bob/internal/base/text"
	"bob/internal/lang"
)

const (
	maxJUnitBytes = 32 << 20 // of one file
	maxJUnitDepth = 64
	maxJUnitTests = 1_000_000
)

// ParseJUnit merges JUnit XML files, and the JSON reports of runners that write no XML, into one report.
// A file that is empty, cut off, too large or in another format is an error, never a shorter report.
func ParseJUnit(files ...io.Reader) (Report, error) {
	var tests []Test
	for i, file := range files {
		found, err := parseJUnitFile(file)
		if err != nil {
			return nil, fmt.Errorf("JUnit report %d of %d: %w", i+1, len(files), err)
		}
		tests = append(tests, found...)
		if len(tests) > maxJUnitTests {
			return nil, fmt.Errorf("JUnit reports contain more than %d tests", maxJUnitTests)
		}
	}
	// Runners may report one broken suite several times over.
	return slices.CompactFunc(newReport(tests), func(a, b Test) bool {
		return a.Name == "" && b.Name == "" && a.Suite == b.Suite
	}), nil
}

func parseJUnitFile(file io.Reader) ([]Test, error) {
	data, err := io.ReadAll(io.LimitReader(text.NewReader(file), maxJUnitBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxJUnitBytes {
		return nil, fmt.Errorf("larger than %d MiB", maxJUnitBytes>>20)
	}
	if IsJSON(data) {
		return parseJSONFile(data)
	}
	data = withoutColour(data)
	// XML forbids control characters, but node copies them from failure messages.
	data = slices.DeleteFunc(data, func(b byte) bool { return b < ' ' && b != '\n' && b != '\t' })
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = decodeCharset

	var roots []junitSuite
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		start, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		if name := start.Name.Local; name != "testsuites" && name != "testsuite" {
			return nil, errors.New("the root element is neither <testsuites> nor <testsuite>")
		}
		var root junitSuite
		if err := decoder.DecodeElement(&root, &start); err != nil {
			return nil, err
		}
		roots = append(roots, root)
	}
	if len(roots) == 0 {
		return nil, errors.New("no <testsuites> or <testsuite> element")
	}
	walk := junitWalk{runners: lang.Runners()}
	err = walk.addSuite(junitSuite{Suites: roots}, nil, 0)
	return walk.tests, err
}

// IsJSON reports whether a report file is in JSON, and not in XML.
func IsJSON(report []byte) bool { return bytes.HasPrefix(report, []byte("{")) }

func parseJSONFile(data []byte) (tests []Test, err error) {
	for _, r := range lang.Runners() {
		if r.ReadReport == nil {
			continue
		}
		if found, ok := r.ReadReport(data); ok {
			for _, t := range found {
				tests = append(tests, Test(t))
			}
			return tests, nil
		}
	}
	return nil, errors.New("neither JUnit XML nor the whole JSON report of a known runner")
}

// decodeCharset decodes a file from the encoding that its XML declaration names.
func decodeCharset(label string, r io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToLower(label), "utf-16") {
		// The declaration could be read, so the file has been decoded already.
		return r, nil
	}
	charset, err := htmlindex.Get(label)
	if err != nil {
		return nil, err
	}
	return text.NewReaderAs(r, charset), nil
}
