package testreport

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// junitSuite is a <testsuite> or a <testsuites>.
type junitSuite struct {
	XMLName      xml.Name
	Name         string       `xml:"name,attr"`
	FailureCount string       `xml:"failures,attr"`
	ErrorCount   string       `xml:"errors,attr"`
	Comments     string       `xml:",comment"`
	Groups       []junitSuite `xml:"testsuites"`
	Suites       []junitSuite `xml:"testsuite"`
	Cases        []junitCase  `xml:"testcase"`
	junitProblems
}

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	File    string      `xml:"file,attr"`
	Status  string      `xml:"status,attr"`
	Skipped []junitNote `xml:"skipped"`
	junitProblems
}

type junitProblems struct {
	Failures []junitNote `xml:"failure"`
	Errors   []junitNote `xml:"error"`
}

type junitNote struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (p junitProblems) exist() bool { return len(p.Failures)+len(p.Errors) > 0 }

func (p junitProblems) output() string {
	var e excerpt
	for _, note := range slices.Concat(p.Failures, p.Errors) {
		if !strings.Contains(note.Text, note.Message) {
			e.add(note.Message + "\n")
		}
		e.add(strings.TrimSpace(note.Text) + "\n")
	}
	return e.String()
}

// junitWalk flattens nested suites into tests.
type junitWalk struct {
	tests    []Test
	problems int // failures accounted for so far
}

func (w *junitWalk) suite(s junitSuite, parents []string, depth int) error {
	if depth > maxJUnitDepth {
		return fmt.Errorf("suites are nested more than %d deep", maxJUnitDepth)
	}
	if s.XMLName.Local == "testsuite" && s.Name != "" {
		parents = append(slices.Clip(parents), s.Name)
	}
	name := strings.Join(parents, " > ")
	before := w.problems
	for _, c := range s.Cases {
		t := c.test(name)
		if c.exist() || t.Outcome == Failed {
			w.problems++
		}
		if t.Name != "" || t.Outcome == Failed {
			w.tests = append(w.tests, t)
		}
	}
	for _, child := range slices.Concat(s.Groups, s.Suites) {
		if err := w.suite(child, parents, depth+1); err != nil {
			return err
		}
	}
	if s.exist() || s.countsFailures() && w.problems == before {
		w.problems++
		output := cmp.Or(s.output(), "The report counts a failure that belongs to no test.")
		w.tests = append(w.tests, Test{Suite: name, Outcome: Failed, Output: output})
	}
	return nil
}

// node shows the failure of a test that has subtests only in closing comments.
var nodeFailureCount = regexp.MustCompile(`\b(?:fail|cancelled) [1-9]`)

func (s junitSuite) countsFailures() bool {
	return strings.Trim(s.FailureCount+s.ErrorCount, "0 ") != "" || nodeFailureCount.MatchString(s.Comments)
}

func (c junitCase) outcome() Outcome {
	switch {
	case len(c.Skipped) > 0 && c.Skipped[0].Type == "todo": // node lets these fail
		return Skipped
	case c.exist() || slices.Contains([]string{"fail", "failed", "error"}, c.Status):
		return Failed
	case len(c.Skipped) > 0 || slices.Contains([]string{"notrun", "disabled", "skipped"}, c.Status):
		return Skipped
	}
	return Passed
}

const scriptPath = `(?:/.*|\S+)\.[cm]?[jt]sx?`

var scriptFile = regexp.MustCompile(`^` + scriptPath + `$`)

// test gives the case an identity that holds from one checkout to the next.
// Each runner has its own way to dress a whole suite as a case.
func (c junitCase) test(suite string) Test {
	t := Test{Suite: cmp.Or(c.Class, suite), Name: c.Name, Outcome: c.outcome()}
	if t.Outcome == Failed {
		t.Output = c.output()
	}
	switch {
	case c.Class == "" && len(c.Errors) > 0 && c.Errors[0].Message == "collection failure", // pytest
		c.Class == "Test suite failed to run",                                 // jest
		c.Class == c.Name && c.Name == suite && scriptFile.MatchString(suite): // vitest
		t.Suite = c.Name
		t.Name = ""
	case c.Class == "" && c.Name == "TestMain": // gotestsum
		t.Name = ""
	case c.Class == "test" && suite == "" && scriptFile.MatchString(c.Name): // node, by absolute path
		t.Suite = path.Base(c.Name)
		t.Name = ""
	case c.Class == "test": // node has no other class
		t.Suite = suite
	case c.Class == c.Name: // jest names the suite after whichever test comes first
		t.Suite = ""
		if !path.IsAbs(c.File) {
			t.Suite = c.File
		}
	}
	return t
}
