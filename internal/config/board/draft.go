package board

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"bob/internal/config/yamlfile"
)

// Draft is a sprint as a model words it. It can name no folder of this machine, and no exemption.
type Draft struct {
	ID           string           `json:"id"`
	Goal         string           `json:"goal"`
	Needs        []string         `json:"needs,omitempty"`
	Paths        []string         `json:"paths"`
	Kind         Kind             `json:"kind,omitempty"`
	ChangesTests []string         `json:"changes_tests,omitempty"`
	Done         []DraftCriterion `json:"done"`
}

// DraftCriterion is a criterion as a model words it.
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

// CheckDrafts checks drafts as a board's are checked. They may need only each other.
func CheckDrafts(drafts []Draft) ([]Sprint, error) {
	if len(drafts) == 0 {
		return nil, nil
	}
	text, err := json.Marshal(struct {
		Test    string  `json:"test"`
		Sprints []Draft `json:"sprints"`
	}{"true", drafts})
	if err != nil {
		return nil, err
	}
	b, err := Parse(text)
	return b.Sprints, err
}

// Parse checks a board that a model wrote, and that is in no file. So its error names no line.
func Parse(text []byte) (Board, error) {
	var b Board
	file, err := yamlfile.Parse("", text, "give a board")
	if err == nil {
		b, err = read(file, ".")
	}
	if mistakes, ok := errors.AsType[*yamlfile.Error](err); ok {
		var lines []string
		for _, p := range mistakes.Problems {
			lines = append(lines, p.Message)
		}
		return b, errors.New(strings.Join(slices.Compact(lines), "\n"))
	}
	return b, err
}

// AuthoredText is all of a sprint that its author put in their own words.
func (s Sprint) AuthoredText() string {
	words := s.Goal
	for _, c := range s.Done {
		words += "\n" + c.Text
	}
	return words
}

// Subject is the first line of a goal.
func Subject(goal string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(goal), "\n")
	return first
}
