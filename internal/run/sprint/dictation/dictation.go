// Package dictation finds code that reached a commit through a judging model's
// words to the worker. That model is then one of its authors.
package dictation

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/lang"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace/git"
)

// A passage is dictated if it is long, or shorter but of several lines. So a name, a call or a signature is not.
const (
	shortest = 12 // tokens
	long     = 24
	oneIn    = 6 // tokens of a shorter one must be a mark of code, or it may be a message
)

// Find compares a sprint's commit with all the advice that its workers had.
func Find(ctx context.Context, clone *git.Clone, s state.Sprint, commit string) ([]journal.Dictation, error) {
	all := s.AllAdvice()
	if len(all) == 0 {
		return nil, nil
	}
	changes, err := clone.Changes(ctx, s.Workspace.Base, commit)
	if err != nil {
		return nil, err
	}
	var found []journal.Dictation
	for _, c := range changes {
		if !c.Mode.Regular() || lang.IsProse(c.Path) || lang.IsLock(c.Path) || lang.IsTest(c.Path) && !lang.IsSource(c.Path) {
			continue
		}
		code, err := clone.Read(ctx, c.File)
		if err != nil {
			return nil, err
		}
		if strings.ContainsRune(code, 0) {
			continue
		}
		for _, a := range all {
			if Copied(code, a.Text, nil) == 0 {
				continue
			}
			known, err := quotable(ctx, clone, s, a, c.Path)
			if err != nil {
				return nil, err
			}
			if line := Copied(code, a.Text, known); line > 0 {
				found = append(found, journal.Dictation{By: a.By, In: a.In, File: c.Path, Line: line})
			}
		}
	}
	return found, nil
}

// quotable is the texts that an adviser may only have repeated: a person's
// words, and what it could see of the file and of those that it names.
func quotable(ctx context.Context, clone *git.Clone, s state.Sprint, a state.AdviceText, file string) ([]string, error) {
	known := append(slices.Clone(s.Steering.Notes), s.Idea())
	if a != s.Advice.Contract && a.In != state.InPlan {
		known = append(known, s.AuthoredText())
	}
	for _, e := range s.Steering.Answers {
		known = append(known, e.Answer)
	}
	for _, rev := range []string{s.Workspace.Base, a.Seen} {
		if rev == "" {
			continue
		}
		files, err := clone.Files(ctx, rev)
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			if f.Mode.Regular() && (f.Path == file || strings.Contains(a.Text, path.Base(f.Path))) {
				text, err := clone.Read(ctx, f)
				if err != nil {
					return nil, err
				}
				if s.Advice.Planned == nil || !strings.Contains(text, s.Advice.Planned.Plan) { // or it is the planner's own board
					known = append(known, text)
				}
			}
		}
	}
	return known, nil
}

// A string is one token, so that an expected output does not pass for code.
// Semicolons are left out, as formatters turn them into line breaks.
const tokens = `"(?:[^"\\\n]|\\.)*"|\B'(?:[^'\\\n]|\\.)*'|[\pL\pN_]+|[^\s;` + "`]"

var (
	inWords = regexp.MustCompile(tokens)
	inCode  = regexp.MustCompile(`(?s:""".*?""")|` + "`[^`]*`|" + tokens)
	comment = regexp.MustCompile(`(?m)((?:^|[ \t]))(?://|#|/\*+) .*|^[ \t]*(?:--|\*) .*`)
	margin  = regexp.MustCompile(`(?m)^[ \t]*(\+|>+|[-*] |\d+[.):|]? )`) // of a diff, a quotation or a list
)

type window [shortest]string

func windows(texts ...string) map[window]bool {
	set := map[window]bool{}
	for _, text := range texts {
		// Both as it is and without margins, since code too may begin a line with such marks.
		all := inWords.FindAllString(comment.ReplaceAllString(text+"\n"+margin.ReplaceAllString(text, ""), "$1"), -1)
		for i := 0; i+shortest <= len(all); i++ {
			set[window(all[i:])] = true
		}
	}
	return set
}

// Copied returns the line on which some code first repeats a passage of the
// advice that is in none of the known texts, or 0. Layout makes no difference.
func Copied(code, advice string, known []string) int {
	code = comment.ReplaceAllString(code, "$1")
	spans := inCode.FindAllStringIndex(code, -1)
	all := make([]string, len(spans))
	for i, span := range spans {
		all[i] = code[span[0]:span[1]]
	}
	covered := func(set map[window]bool) []bool {
		in := make([]bool, len(all)+1)
		for i := 0; i+shortest <= len(all); i++ {
			if set[window(all[i:])] {
				copy(in[i:], slices.Repeat([]bool{true}, shortest))
			}
		}
		return in
	}
	told, old := covered(windows(advice)), covered(windows(known...))
	start := 0
	marks := 0
	for i := range told {
		if told[i] && !old[i] {
			if len(all[i]) == 1 && strings.Contains("(){}[]=<>+&|$:", all[i]) {
				marks++
			}
			continue
		}
		if n := i - start; n >= long || n >= shortest && marks*oneIn >= n && strings.Contains(code[spans[start][0]:spans[i-1][0]], "\n") {
			return 1 + strings.Count(code[:spans[start][0]], "\n")
		}
		start = i + 1
		marks = 0
	}
	return 0
}
