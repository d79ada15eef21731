package review

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/record/journal"
)

// SARIF is a report in SARIF 2.1.0, for code hosts and editors.
type SARIF struct {
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name  string      `json:"name"`
			Rules []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

type sarifRule struct {
	ID string `json:"id"`
}

type sarifInvocation struct {
	Successful bool `json:"executionSuccessful"`
}

type sarifResult struct {
	Rule    string `json:"ruleId"`
	Level   string `json:"level"`
	Message struct {
		Text string `json:"text"`
	} `json:"message"`
	Locations [1]struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				Line int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	} `json:"locations"`
}

var levels = map[journal.Severity]string{journal.Blocker: "error", journal.Major: "error", journal.Minor: "note"}

// escapeMessage escapes brackets and braces, which make links and placeholders in a SARIF message.
var escapeMessage = strings.NewReplacer(`[`, `\[`, `]`, `\]`, `{`, `{{`, `}`, `}}`)

// SARIF returns the findings in that format. Code hosts need a location for each, so a finding that has none
// is put at line 1 of the repository's root.
func (r Report) SARIF() SARIF {
	run := sarifRun{Invocations: []sarifInvocation{{r.Unaudited == ""}}, Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name = "bob"
	driver.Rules = []sarifRule{}
	for _, f := range r.Findings {
		if !slices.Contains(driver.Rules, sarifRule{f.Rule}) {
			driver.Rules = append(driver.Rules, sarifRule{f.Rule})
		}
		result := sarifResult{Rule: f.Rule, Level: levels[f.Severity]}
		result.Message.Text = escapeMessage.Replace(f.Problem)
		at := &result.Locations[0].Physical
		at.Artifact.URI = "."
		at.Region.Line = max(f.Line, 1)
		if filepath.IsLocal(f.File) {
			at.Artifact.URI = (&url.URL{Path: f.File}).String()
		}
		run.Results = append(run.Results, result)
	}
	return SARIF{"2.1.0", []sarifRun{run}}
}
