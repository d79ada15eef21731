// Package verify is the one way in which a claim comes to count as true: a model
// outside its author's family says that a source entails it, the harness finds
// the quote there, and the numbers do not forbid it.
package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"bob/internal/agent"
	"bob/internal/base/text"
	"bob/internal/evidence/document"
	"bob/internal/evidence/numbers"
)

// Outcome is what came of checking a claim. Only Supported passes.
type Outcome string

// The outcomes.
const (
	Supported    Outcome = "supported"
	Contradicted Outcome = "contradicted"
	Insufficient Outcome = "insufficient"
	NotChecked   Outcome = "not_checked"
)

// worst is the outcome of a claim that needs all of some others.
func worst(a, b Outcome) Outcome {
	order := []Outcome{Supported, NotChecked, Insufficient, Contradicted}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// Verdict is a model's word on a claim, which counts for nothing until it is confirmed.
type Verdict struct {
	Verdict, Quote, Reason, File string
	Parts                        []Part
}

// Part is its word on one statement of a compound claim.
type Part struct{ Claim, Verdict, Quote string }

// Outcome is what the model says.
func (v Verdict) Outcome() Outcome { return Outcome(strings.ToLower(strings.TrimSpace(v.Verdict))) }

// Quote is a passage that the harness has found.
type Quote struct {
	Text   string `json:"text"` // as the source has it
	Source string `json:"source,omitempty"`
	document.Position

	lines string // that it stands in, so that no number is cut short
}

// FindQuote looks for a quote in some bytes of a document.
func FindQuote(d document.Document, from, to int, quote string) (Quote, bool) {
	return quoted(d, from, to, quote, 100)
}

func splitsWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	cased := func(r rune) bool { return unicode.IsLower(r) || unicode.IsDigit(r) } // other scripts may have no spaces
	return (cased(before) || unicode.IsUpper(before)) && cased(after)
}

func quoted(d document.Document, from, to int, quote string, tries int) (Quote, bool) {
	start, end := text.FindQuote(d.Text[from:to], quote)
	if end == 0 {
		return Quote{}, false
	}
	start = from + start
	end = from + end
	if splitsWord(d.Text, start) || splitsWord(d.Text, end) { // "safe" is not in "unsafe"
		if tries > 1 {
			return quoted(d, start+1, to, quote, tries-1)
		}
		return Quote{}, false
	}
	const reach = 2000
	first := max(strings.LastIndexByte(d.Text[:start], '\n')+1, start-reach)
	last := min(end+reach, len(d.Text))
	if next := strings.IndexByte(d.Text[end:last], '\n'); next >= 0 {
		last = end + next
	}
	return Quote{d.Text[start:end], d.Name, d.At(start), d.Text[first:last]}, true
}

// QuoteFinder looks for a quote in what a model was given to judge by. file is the model's hint.
type QuoteFinder func(ctx context.Context, quote, file string) (Quote, bool, error)

// Tool takes a verdict. One that lets something pass needs a quote that is there, and
// the model is told so up to some number of times. With files, it may name one.
func Tool(find QuoteFinder, passing Outcome, chances int, files bool) agent.Tool {
	description := "Give your verdict. quote: one unbroken passage. parts: in its place, where the claim rests on several passages; each part has its own verdict and quote, and together they repeat all of the claim's words."
	more := ""
	where := ""
	if files {
		description = description + " file: where the quote is, if that file was not shown to you."
		more = `, "file": {"type": "string"}`
		where = ", and give its file"
	}
	return agent.NewTool("verdict", description,
		`{"type": "object", "properties": {"reason": {"type": "string"}, "verdict": {"type": "string", "enum": ["supported", "contradicted", "insufficient"]},
		"quote": {"type": "string"}, "parts": {"type": "array", "items": {"type": "object", "properties": {"claim": {"type": "string"},
		"verdict": {"type": "string"}, "quote": {"type": "string"}}}}`+more+`}, "required": ["reason", "verdict"]}`,
		func(ctx context.Context, v Verdict) (string, error) {
			if !slices.Contains([]Outcome{Supported, Contradicted, Insufficient}, v.Outcome()) {
				return "", agent.ToolError(`verdict must be "supported", "contradicted" or "insufficient". Call verdict again.`)
			}
			_, missing, err := v.quotes(ctx, find)
			if err == nil && missing && v.Outcome() == passing && chances > 0 {
				chances--
				err = agent.ToolError("That quote is not there. Copy one passage exactly, with nothing left out or added" + where + ". If there is none, the verdict is insufficient.")
			}
			return "Recorded.", err
		}).Final()
}

// quotes finds those of a verdict, and says whether it lacks one.
func (v Verdict) quotes(ctx context.Context, find QuoteFinder) (found []Quote, missing bool, err error) {
	var wanted []string
	if v.Quote != "" || len(v.Parts) == 0 {
		wanted = append(wanted, v.Quote)
	}
	for _, p := range v.Parts {
		if (Verdict{Verdict: p.Verdict}).Outcome() == Supported {
			wanted = append(wanted, p.Quote)
		}
	}
	for _, text := range wanted {
		q, ok, err := find(ctx, text, v.File)
		if err != nil {
			return nil, false, err
		}
		missing = missing || !ok
		if ok && !slices.Contains(found, q) {
			found = append(found, q)
		}
	}
	return found, missing || len(found) == 0, nil
}

// joiners are the words that splitting a claim may drop.
var joiners = strings.Fields("a an the and or but also both as well while which that who it its they their is are was were be been has have had s with")

// leftOut is the words of a claim that no part has, if its parts are all that the verdict rests on.
func (v Verdict) leftOut(claim string) (left []string) {
	if v.Quote != "" || len(v.Parts) == 0 {
		return nil
	}
	const stem = "%.5s" // so that a word's ending may change
	judged := map[string]bool{}
	for _, p := range v.Parts {
		for _, word := range term.FindAllString(strings.ToLower(p.Claim), -1) {
			judged[fmt.Sprintf(stem, word)] = true
		}
	}
	for _, word := range term.FindAllString(strings.ToLower(claim), -1) {
		if !judged[fmt.Sprintf(stem, word)] && !slices.Contains(joiners, word) && !slices.Contains(left, word) {
			left = append(left, word)
		}
	}
	return left
}

// Judgement is a verdict as the harness lets it stand.
type Judgement struct {
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason"`
	Quotes  []Quote `json:"quotes"`
	Vetoed  bool    `json:"vetoed,omitempty"` // the model passed it, and its numbers did not
}

// Confirm holds a verdict to its parts, its quotes and the claim's numbers. It can only take a pass away.
func Confirm(ctx context.Context, claim string, v Verdict, find QuoteFinder) (Judgement, error) {
	quotes, missing, err := v.quotes(ctx, find)
	j := Judgement{Outcome: v.Outcome(), Reason: text.Line(v.Reason, 1000), Quotes: append([]Quote{}, quotes...)}
	if j.Outcome != Supported {
		return j, err
	}
	for _, p := range v.Parts {
		if said := (Verdict{Verdict: p.Verdict}).Outcome(); said == Contradicted || said != Supported && j.Outcome == Supported {
			j.Outcome = worst(Insufficient, said)
			j.Reason = "this part is not supported: " + text.Line(p.Claim, 600)
		}
	}
	if left := v.leftOut(claim); j.Outcome == Supported && len(left) > 0 {
		j.Outcome = Insufficient
		j.Reason = "the model judged only parts of the claim, which leave out: " + text.Line(strings.Join(left, ", "), 600)
	}
	if j.Outcome == Supported && missing {
		j.Outcome = Insufficient
		j.Reason = "the model said supported, but its quote is not in the source"
	}
	var lines []string
	for _, q := range quotes {
		lines = append(lines, q.lines)
	}
	return j.held(claim, strings.Join(slices.Compact(lines), "\n")), err
}

// held lets the numbers of some evidence veto a pass.
func (j Judgement) held(claim, evidence string) Judgement {
	if j.Outcome == Supported {
		if why := numbers.Contradiction(claim, evidence); why != "" {
			j.Outcome = Contradicted
			j.Reason = why
			j.Vetoed = true
		}
	}
	return j
}
