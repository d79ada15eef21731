// Package verify checks a claim against a source, and is the only way in which a claim comes to count as
// true. Three things must hold: a model outside the author's family says that the source supports the claim,
// bob finds that model's quote in the source, and the source's numbers do not contradict the claim.
//
// Start reading at [Verifier.Check], which asks the models, and [Confirm], which checks their verdicts.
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

// Outcome is the result of checking a claim. Only Supported passes.
type Outcome string

// These are the outcomes. NotChecked means that no model gave a verdict.
const (
	Supported    Outcome = "supported"
	Contradicted Outcome = "contradicted"
	Insufficient Outcome = "insufficient"
	NotChecked   Outcome = "not_checked"
)

// worst returns the outcome of a claim that consists of two statements with the outcomes a and b.
func worst(a, b Outcome) Outcome {
	order := []Outcome{Supported, NotChecked, Insufficient, Contradicted}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// Verdict is a model's answer about a claim. It counts for nothing until [Confirm] has checked it.
type Verdict struct {
	Verdict, Quote, Reason, File string
	Parts                        []Part
}

// Part is a model's answer about one statement of a compound claim.
type Part struct{ Claim, Verdict, Quote string }

// Outcome returns the outcome that the model gave, before any confirmation.
func (v Verdict) Outcome() Outcome { return parseOutcome(v.Verdict) }

func parseOutcome(verdict string) Outcome {
	return Outcome(strings.ToLower(strings.TrimSpace(verdict)))
}

// Quote is a passage that bob has found in a source.
type Quote struct {
	// Text is spelt as in the source, not as the model quoted it.
	Text   string `json:"text"`
	Source string `json:"source,omitempty"`
	document.Position

	// lines holds the whole lines that contain the quote, so that the numeric check sees no number cut short.
	lines string
}

// FindQuote looks for a quote in d.Text[from:to]. A match must not split a word: "safe" is not found in "unsafe".
func FindQuote(d document.Document, from, to int, quote string) (Quote, bool) {
	const maxMatches = 100
	for range maxMatches {
		start, end := text.FindQuote(d.Text[from:to], quote)
		if end == 0 {
			break
		}
		start += from
		end += from
		if !splitsWord(d.Text, start) && !splitsWord(d.Text, end) {
			return Quote{Text: d.Text[start:end], Source: d.Name, Position: d.At(start), lines: linesAround(d.Text, start, end)}, true
		}
		from = start + 1
	}
	return Quote{}, false
}

// splitsWord reports whether an offset lies inside a word. Only digits and letters with case
// count, because other scripts may put no spaces between words.
func splitsWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	inWord := func(r rune) bool { return unicode.IsLower(r) || unicode.IsDigit(r) }
	return (inWord(before) || unicode.IsUpper(before)) && inWord(after)
}

// linesAround extends text[start:end] to whole lines, by at most maxContextBytes on each side.
func linesAround(text string, start, end int) string {
	const maxContextBytes = 2000
	first := max(strings.LastIndexByte(text[:start], '\n')+1, start-maxContextBytes)
	last := min(end+maxContextBytes, len(text))
	if next := strings.IndexByte(text[end:last], '\n'); next >= 0 {
		last = end + next
	}
	return text[first:last]
}

// QuoteFinder looks for a quote in the material that a model was given to judge. The argument file is where
// the model says that the quote is.
type QuoteFinder func(ctx context.Context, quote, file string) (Quote, bool, error)

// Tool returns the tool with which a model gives its verdict. If the verdict is the passing one and its quote
// is not found, the model is asked to correct it, at most retries times. If files is set, the model may name
// the file that holds its quote.
func Tool(find QuoteFinder, passing Outcome, retries int, files bool) agent.Tool {
	description := "Give your verdict. quote: one unbroken passage. parts: in its place, where the claim rests on several passages; " +
		"each part has its own verdict and quote, and together they repeat all of the claim's words."
	more := ""
	where := ""
	if files {
		description += " file: where the quote is, if that file was not shown to you."
		more = `, "file": {"type": "string"}`
		where = ", and give its file"
	}
	return agent.NewTool("verdict", description,
		`{"type": "object", "properties": {"reason": {"type": "string"}, `+
			`"verdict": {"type": "string", "enum": ["supported", "contradicted", "insufficient"]},
		"quote": {"type": "string"}, "parts": {"type": "array", "items": {"type": "object", "properties": {"claim": {"type": "string"},
		"verdict": {"type": "string"}, "quote": {"type": "string"}}}}`+more+`}, "required": ["reason", "verdict"]}`,
		func(ctx context.Context, v Verdict) (string, error) {
			if !slices.Contains([]Outcome{Supported, Contradicted, Insufficient}, v.Outcome()) {
				return "", agent.ToolError(`verdict must be "supported", "contradicted" or "insufficient". Call verdict again.`)
			}
			_, missing, err := v.findQuotes(ctx, find)
			if err == nil && missing && v.Outcome() == passing && retries > 0 {
				retries--
				err = agent.ToolError("That quote is not there. Copy one passage exactly, with nothing left out or added" +
					where + ". If there is none, the verdict is insufficient.")
			}
			return "Recorded.", err
		}).Final()
}

// findQuotes looks up the quotes of a verdict and of its supported parts. It reports missing if any is not found,
// or if there is none.
func (v Verdict) findQuotes(ctx context.Context, find QuoteFinder) (found []Quote, missing bool, err error) {
	var wanted []string
	if v.Quote != "" || len(v.Parts) == 0 {
		wanted = append(wanted, v.Quote)
	}
	for _, p := range v.Parts {
		if parseOutcome(p.Verdict) == Supported {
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

// droppableWords are the words that a model may drop when it splits a claim into parts.
var droppableWords = strings.Fields(`a an the and or but also both as well while which that who it its they their
	is are was were be been has have had s with`)

// unjudgedWords returns the words of a claim that are in none of the verdict's parts. It returns nil if the verdict
// has a quote for the whole claim.
func (v Verdict) unjudgedWords(claim string) (left []string) {
	if v.Quote != "" || len(v.Parts) == 0 {
		return nil
	}
	// Only the first five letters are compared, so that a word's ending may change.
	const stem = "%.5s"
	judged := map[string]bool{}
	for _, p := range v.Parts {
		for _, word := range wordPattern.FindAllString(strings.ToLower(p.Claim), -1) {
			judged[fmt.Sprintf(stem, word)] = true
		}
	}
	for _, word := range wordPattern.FindAllString(strings.ToLower(claim), -1) {
		if !judged[fmt.Sprintf(stem, word)] && !slices.Contains(droppableWords, word) && !slices.Contains(left, word) {
			left = append(left, word)
		}
	}
	return left
}

// Judgement is a verdict after bob has checked it.
type Judgement struct {
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason"`
	Quotes  []Quote `json:"quotes"`
	// Vetoed is set if the model supported the claim, but the numeric check contradicted it.
	Vetoed bool `json:"vetoed,omitempty"`
}

// Confirm checks a verdict against its parts, its quotes and the claim's numbers. It can reject a supported
// claim, but never turns another outcome into Supported.
func Confirm(ctx context.Context, claim string, v Verdict, find QuoteFinder) (Judgement, error) {
	quotes, missing, err := v.findQuotes(ctx, find)
	j := Judgement{Outcome: v.Outcome(), Reason: text.Line(v.Reason, 1000), Quotes: append([]Quote{}, quotes...)}
	if j.Outcome != Supported {
		return j, err
	}
	for _, p := range v.Parts {
		said := parseOutcome(p.Verdict)
		if said == Contradicted || said != Supported && j.Outcome == Supported {
			j.Outcome = worst(Insufficient, said)
			j.Reason = "this part is not supported: " + text.Line(p.Claim, 600)
		}
	}
	if left := v.unjudgedWords(claim); j.Outcome == Supported && len(left) > 0 {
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
	return j.checkNumbers(claim, strings.Join(slices.Compact(lines), "\n")), err
}

// checkNumbers turns a supported judgement into a contradicted one if the evidence's numbers rule out the claim's.
func (j Judgement) checkNumbers(claim, evidence string) Judgement {
	if j.Outcome == Supported {
		if why := numbers.Contradiction(claim, evidence); why != "" {
			j.Outcome = Contradicted
			j.Reason = why
			j.Vetoed = true
		}
	}
	return j
}
