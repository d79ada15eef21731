package testreport

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"bob/internal/lang/spec"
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
	Printed string      `xml:"system-out"`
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

func (p junitProblems) hasProblems() bool { return len(p.Failures)+len(p.Errors) > 0 }

func (p junitProblems) output() string {
	var e spec.Excerpt
	for _, note := range slices.Concat(p.Failures, p.Errors) {
		if !strings.Contains(note.Text, note.Message) {
			e.Add(note.Message + "\n")
		}
		e.Add(strings.TrimSpace(note.Text) + "\n")
	}
	return e.String()
}

// junitWalk flattens nested suites into tests.
type junitWalk struct {
	runners []spec.Runner
	tests   []Test
	// problems counts the failures that are accounted for so far.
	problems int
}

// addSuite adds the cases of a suite and of those inside it, and a failure of the suite if no case explains one.
func (w *junitWalk) addSuite(s junitSuite, parents []string, depth int) error {
	if depth > maxJUnitDepth {
		return fmt.Errorf("suites are nested more than %d deep", maxJUnitDepth)
	}
	if s.XMLName.Local == "testsuite" && s.Name != "" {
		parents = append(slices.Clip(parents), s.Name)
	}
	name := strings.Join(parents, " > ")
	before := w.problems
	for _, c := range s.Cases {
		t := c.test(name, w.runners)
		if c.hasProblems() || t.Outcome == Failed {
			w.problems++
		}
		if t.Name != "" || t.Outcome == Failed {
			w.tests = append(w.tests, t)
		}
	}
	for _, child := range slices.Concat(s.Groups, s.Suites) {
		if err := w.addSuite(child, parents, depth+1); err != nil {
			return err
		}
	}
	if s.hasProblems() || s.countsFailures() && w.problems == before {
		w.problems++
		output := cmp.Or(s.output(), "The report counts a failure that belongs to no test.")
		w.tests = append(w.tests, Test{Suite: name, Outcome: Failed, Output: output})
	}
	return nil
}

// countsFailures reports whether the suite's attributes or comments count any failure.
func (s junitSuite) countsFailures() bool {
	return strings.Trim(s.FailureCount+s.ErrorCount, "0 ") != "" || failureCounts().MatchString(s.Comments)
}

func (c junitCase) outcome() Outcome {
	switch {
	case len(c.Skipped) > 0 && c.Skipped[0].Type == "todo":
		// A test that is marked as still to do is allowed to fail.
		return Skipped
	case c.hasProblems() || slices.Contains([]string{"fail", "failed", "error"}, c.Status):
		return Failed
	case len(c.Skipped) > 0 || slices.Contains([]string{"notrun", "disabled", "skipped"}, c.Status):
		return Skipped
	}
	return Passed
}

// failureOutput adds what the case printed if its failure has no text, as in a report of CTest.
func (c junitCase) failureOutput() string {
	if slices.ContainsFunc(slices.Concat(c.Failures, c.Errors), func(note junitNote) bool { return strings.TrimSpace(note.Text) != "" }) {
		return c.output()
	}
	var e spec.Excerpt
	e.Add(c.output() + "\n" + c.Printed)
	return e.String()
}

// test returns the case's result, under an identity that is the same in every checkout.
// Each runner has its own way to name cases, and to report a whole suite as one.
func (c junitCase) test(suite string, runners []spec.Runner) Test {
	t := Test{Suite: cmp.Or(c.Class, suite), Name: c.Name, Outcome: c.outcome()}
	if t.Outcome == Failed {
		t.Output = c.failureOutput()
	}
	described := spec.JUnitCase{Suite: suite, Class: c.Class, Name: c.Name, File: c.File}
	if len(c.Errors) > 0 {
		described.Error = c.Errors[0].Message
	}
	for _, r := range runners {
		if r.JUnitIdentity == nil {
			continue
		}
		if suite, name, ok := r.JUnitIdentity(described); ok {
			t.Suite = suite
			t.Name = name
			break
		}
	}
	return t
}
