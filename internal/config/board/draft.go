package board

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"bob/internal/config/yamlfile"
)

// Draft is a sprint as a model writes it. It has no field that could name a folder of this machine or exempt
// a file from the scan for secrets.
type Draft struct {
	ID           string           `json:"id"`
	Goal         string           `json:"goal"`
	Needs        []string         `json:"needs,omitempty"`
	Paths        []string         `json:"paths"`
	Kind         Kind             `json:"kind,omitempty"`
	ChangesTests []string         `json:"changes_tests,omitempty"`
	Done         []DraftCriterion `json:"done"`
}

// DraftCriterion is a criterion as a model writes it.
type DraftCriterion struct {
	Run    string `json:"run,omitempty"`
	Claim  string `json:"claim,omitempty"`
	Manual string `json:"manual,omitempty"`
}

// DraftSchema describes a list of drafts to a model.
const DraftSchema = `{"type": "array", "items": {"type": "object", "properties": {
	"id": {"type": "string"}, "goal": {"type": "string"}, "needs": {"type": "array", "items": {"type": "string"}},
	"paths": {"type": "array", "items": {"type": "string"}}, "kind": {"type": "string", "enum": ["feature", "refactor", "tests", "docs"]},
	"changes_tests": {"type": "array", "items": {"type": "string"}},
	"done": {"type": "array", "items": {"type": "object", "properties": {"run": {"type": "string"}, "claim": {"type": "string"}, "manual": {"type": "string"}}}}},
	"required": ["id", "goal", "paths", "done"]}}`

// CheckDrafts validates drafts by the rules for a board's sprints, and returns them as sprints. They may
// depend only on each other.
func CheckDrafts(drafts []Draft) ([]Sprint, error) {
	if len(drafts) == 0 {
		return nil, nil
	}
	text, err := json.Marshal(struct {
		Sprints []Draft `json:"sprints"`
	}{drafts})
	if err != nil {
		return nil, err
	}
	b, err := Parse(text)
	return b.Sprints, err
}

// Parse validates a board that a model wrote. The board is in no file, so the error names no line.
func Parse(text []byte) (Board, error) {
	var b Board
	file, err := yamlfile.Parse("", text, "give a board")
	if err == nil {
		b, err = read(file, ".")
	}
	if fileErr, ok := errors.AsType[*yamlfile.Error](err); ok {
		var lines []string
		for _, p := range fileErr.Problems {
			lines = append(lines, p.Message)
		}
		return b, errors.New(strings.Join(slices.Compact(lines), "\n"))
	}
	return b, err
}

// AuthoredText returns the sprint's free text: its goal and its criteria.
func (s Sprint) AuthoredText() string {
	words := s.Goal
	for _, c := range s.Done {
		words += "\n" + c.Text
	}
	return words
}

// Subject returns the first line of a goal.
func Subject(goal string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(goal), "\n")
	return first
}
