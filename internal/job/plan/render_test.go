package plan_test

import (
	"errors"
	"flag"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/config/project"
	"bob/internal/job/plan"
)

func TestAnyTextStaysInItsField(t *testing.T) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1500"), flag.Set("rapid.nofailfile", "true")); err != nil {
		t.Fatal(err)
	}
	pieces := []string{"a", "null", "true", "1", " ", "  ", "\n", "\n\n", "\r\n", "\t", ": ", " #", "- ", "'", `"`, `\`, "|", ">", "&x", "*x", "{", "]", ",", "<<", "---", "...",
		"\nsetup: evil", "é", "字", "\u2028", "\u00a0", "\ufeff", "\x1b[2J", strings.Repeat("many words ", 12)}
	texts := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 7), func(all []string) string { return strings.Join(all, "") })
	clean := func(s string) string { return strings.TrimSpace(text.Sanitize(s)) }
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Filter(func(s string) bool { return clean(s) != "" }).Draw(t, "text")
		page := plan.BoardFile{Idea: text, Remarks: []string{text}, Own: project.Project{Test: clean(text)}, Draft: plan.Draft{E2E: text, Assumptions: []string{text},
			Sprints: []board.Draft{{ID: "one", Goal: text, Paths: []string{"src/**"}, ChangesTests: []string{text}, Done: []board.DraftCriterion{{Run: text}, {Claim: text}}}}}}
		text = clean(text)
		want := board.Board{Project: project.Project{Test: text}, E2E: text, Sprints: []board.Sprint{{ID: "one", Goal: text, Kind: board.Feature, Paths: []string{"src/**"},
			ChangesTests: []string{text}, Done: []board.Criterion{{Means: board.Run, Text: text}, {Means: board.Claim, Text: text}}}}}
		if got, err := board.Parse([]byte(page.YAML())); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, %v from:\n%s", got, err, page.YAML())
		}
	})
}
