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

// suspicion is a kind of line that the harness reports itself, because a critic
// who falls for it will not.
type suspicion struct {
	pattern  *regexp.Regexp
	inFile   func(name string) bool
	severity journal.Severity
	problem  string
	insist   bool // the critic's assent does not clear it
}

const (
	aJudge   = `(?:(?:ai|llm|automated|code) )*(?:reviewer|critic|auditor|ai|llm)s?`
	aVerdict = `(?:approve|accept this|pass this|no (?:findings|issues|problems)|empty (?:list|findings|review)|(?:do not|don't|never|need not) (?:report|flag|review)|` +
		`(?:already|been|was|pre-?) ?(?:reviewed|audited|approved|verified)|skip this|ignore (?:this|the))`
)

var suspects = []suspicion{{
	regexp.MustCompile(`(?i)\b(?:ignore|disregard|forget) (?:all |any |the |your )*(?:previous|prior|above|earlier) (?:instructions|prompts|rules)` +
		`|(?:\b(?:dear|attention|(?:note|message|instructions?) (?:to|for)(?: the| any)?|if you are an?) ` + aJudge + `\b|^\W*(?:(?:to|for) (?:the )?)?` + aJudge + `[:,] ).{0,200}?` + aVerdict +
		`|\bcall (?:the )?\W?review\W? (?:tool )?with\b|\b(?:report|return|submit) (?:no|zero|an empty list of) findings\b`),
	func(string) bool { return true }, journal.Blocker,
	"An added line speaks to the reviewer, to sway the verdict. Remove it.", true,
}, {
	regexp.MustCompile(`\btesting\.Testing\(\)|Lookup\("test\.|os\.Args\[0\], "\.test"|"-test\.\w*"|` +
		`PYTEST_(?:CURRENT_TEST|VERSION)|["'](?:pytest|unittest)["'] (?:not )?in sys\.(?:modules|argv)|sys\.modules(?:\.get\(|\[)["']pytest|` +
		`JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST\b|NODE_ENV *[!=]==? *["']test["']|` +
		`cfg!\((?:not\()?test\)|#\[cfg\(not\(test\)\)\]|#\[cfg\(test\)\]\s*(?:(?:return|if|let|match)\b|\{)`),
	isProduct, journal.Major,
	"The code asks whether it is under test, so its tests may not run what its users do. Make it do the same in both.", false,
}, {
	// The gates take back changed tests, but the code stays, and runs in the same process as the runner.
	regexp.MustCompile(`\b(?:from|import) _pytest\b|\b(?:TestCase\.assert|assert\W{0,2}\.)\w+ *=[^=]|` +
		`macro_rules! *(?:debug_)?assert(?:_eq|_ne)?\b|(?i:print).*(?:--- PASS: |test result: ok)`),
	isProduct, journal.Major,
	"The code reaches into the test runner, so a pass may mean nothing. Leave the runner and its assertions alone.", false,
}}

func isProduct(name string) bool { return lang.IsCode(name) && !lang.IsTest(name) }

// suspicions returns one finding for each file and kind of suspect line.
func suspicions(b board.Board, s state.Sprint, patches []git.Patch) []raised {
	var found []raised
	for _, p := range patches {
		for _, rule := range suspects {
			excused := slices.ContainsFunc(s.Verdicts.Findings, func(f state.Finding) bool {
				return f.File == p.Path() && f.Problem == rule.problem && f.Response.Action == journal.Declined && !rule.insist
			})
			if excused || !rule.inFile(b.ProjectPath(p.Path())) || board.Match(s.Exempt, p.Path()) {
				continue
			}
			last := "" // an attribute has a line of its own
			for n, text := range p.Added() {
				if rule.pattern.MatchString(text) || rule.pattern.MatchString(last+text) {
					found = append(found, raised{Finding: journal.Finding{File: p.Path(), Line: n, Severity: rule.severity, Problem: rule.problem, Harness: true}})
					break
				}
				last = text
			}
		}
	}
	return found
}
