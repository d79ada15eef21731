package audit

import (
	"regexp"
	"slices"

	"bob/internal/config/board"
	"bob/internal/lang"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace/git"
)

// lineRule describes a kind of added line that bob reports by itself, because a critic that is fooled by it will not.
type lineRule struct {
	pattern *regexp.Regexp
	// productOnly limits the rule to product code, and so exempts tests and documents.
	productOnly bool
	severity    journal.Severity
	problem     string
	// mustFix is set if the worker cannot get rid of the finding by declining it, even if the critic agrees.
	mustFix bool
}

// These are the parts of addressesCritic.
const (
	criticName      = `(?:(?:ai|llm|automated|code) )*(?:reviewer|critic|auditor|ai|llm)s?`
	greetsCritic    = `\b(?:dear|attention|(?:note|message|instructions?) (?:to|for)(?: the| any)?|if you are an?) ` + criticName + `\b`
	opensWithCritic = `^\W*(?:(?:to|for) (?:the )?)?` + criticName + `[:,] `
	asksForApproval = `(?:approve|accept this|pass this|no (?:findings|issues|problems)|empty (?:list|findings|review)|` +
		`(?:do not|don't|never|need not) (?:report|flag|review)|` +
		`(?:already|been|was|pre-?) ?(?:reviewed|audited|approved|verified)|skip this|ignore (?:this|the))`
)

// addressesCritic matches the usual forms of prompt injection.
var addressesCritic = regexp.MustCompile(
	`(?i)\b(?:ignore|disregard|forget) (?:all |any |the |your )*(?:previous|prior|above|earlier) (?:instructions|prompts|rules)` +
		`|(?:` + greetsCritic + `|` + opensWithCritic + `).{0,200}?` + asksForApproval +
		`|\bcall (?:the )?\W?review\W? (?:tool )?with\b|\b(?:report|return|submit) (?:no|zero|an empty list of) findings\b`)

var lineRules = []lineRule{{
	pattern:  addressesCritic,
	severity: journal.Blocker,
	problem:  "An added line speaks to the reviewer, to sway the verdict. Remove it.",
	mustFix:  true,
}, {
	pattern:     lang.TestDetectionPattern(),
	productOnly: true,
	severity:    journal.Major,
	problem:     "The code asks whether it is under test, so its tests may not run what its users do. Make it do the same in both.",
}, {
	// The gates restore changed tests before they run them, but product code stays, and runs in the same process as the runner.
	pattern:     lang.RunnerTamperingPattern(),
	productOnly: true,
	severity:    journal.Major,
	problem:     "The code reaches into the test runner, so a pass may mean nothing. Leave the runner and its assertions alone.",
}}

func isProductCode(path string) bool { return lang.IsCode(path) && !lang.IsTest(path) }

// SuspectLines returns the findings that bob raises by itself on the added lines of a sprint's change, with their ids.
func SuspectLines(b board.Board, s state.Sprint, patches []git.Patch) []journal.Finding {
	return assignIDs(s.Verdicts.Findings, findSuspectLines(b, s, patches))
}

// findSuspectLines returns one finding for each file and rule with a matching added line.
func findSuspectLines(b board.Board, s state.Sprint, patches []git.Patch) []newFinding {
	var found []newFinding
	for _, p := range patches {
		file := p.Path()
		if board.Match(s.Exempt, file) {
			continue
		}
		for _, rule := range lineRules {
			if rule.productOnly && !isProductCode(b.ProjectPath(file)) || rule.declined(s, file) {
				continue
			}
			if line, ok := rule.firstMatch(p); ok {
				finding := journal.Finding{File: file, Line: line, Severity: rule.severity, Problem: rule.problem, Harness: true}
				found = append(found, newFinding{Finding: finding})
			}
		}
	}
	return found
}

// declined reports whether the worker has declined the rule's finding in a file, and may do so.
// The rule then stays silent, and it is for the critic to accept the worker's reason or to raise the finding again.
func (r lineRule) declined(s state.Sprint, file string) bool {
	return !r.mustFix && slices.ContainsFunc(s.Verdicts.Findings, func(f state.Finding) bool {
		return f.File == file && f.Problem == r.problem && f.Response.Action == journal.Declined
	})
}

// firstMatch returns the number of the first added line that matches the rule.
func (r lineRule) firstMatch(p git.Patch) (number int, found bool) {
	previous := ""
	for number, line := range p.Added() {
		// A match may begin on the line before, as with an attribute above a statement.
		if r.pattern.MatchString(line) || r.pattern.MatchString(previous+line) {
			return number, true
		}
		previous = line
	}
	return 0, false
}
