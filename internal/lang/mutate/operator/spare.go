package operator

import (
	"regexp"
	"slices"

	"bob/internal/lang/syntax"
)

// Zone is text that no test can be asked to defend, or whose mutants would not compile.
type Zone struct {
	// Pattern is a regular expression for the masked text. The zone starts at its last group, or else at the match.
	Pattern string
	// Stops are the bytes that end the zone, which ends with its statement at the latest.
	// If Stops is empty, the zone ends with the match, or with the bracket that the match's last byte opens.
	Stops string
}

type compiledZone struct {
	pattern *regexp.Regexp
	stops   string
}

const (
	logger   = `(?:[\w.#]*[._#])?(?:s?log|logger|logging|logrus|klog|glog|console|warnings)(?:\(\))?`
	logLevel = `(?:debug|info|warn|warning|error|exception|critical|trace|fatal|log|print|verbose|silly|notice|http|panic)`
)

// commonZones are logging and the messages of errors, which look alike in all languages.
var commonZones = []Zone{
	{Pattern: `(?i)\b` + logger + `\.(?:with\w*\(.*\)\.)?` + logLevel + `\w*\(`},
	{Pattern: `(?m)^[ \t]*(?:this\.|self\.)?(_?(?:log|logf|debug|debugf|warn|trace)\()`},
	{Pattern: `\b(?:\w*(?:Error|Exception|Warning)(?:::\w+)?|Errorf|errors\.(?:New|Wrapf?)|panic)[({]`},
	{Pattern: `\b(?:msg|message) :?= (.).*\n\s*(?:raise|throw)\b`, Stops: ";"},
}

// spareNonLogic marks the zones, and the signatures of functions, as not to be mutated.
func (f *File) spareNonLogic() {
	f.rules.compileZones.Do(func() {
		for _, z := range slices.Concat(commonZones, f.rules.Zones) {
			f.rules.zones = append(f.rules.zones, compiledZone{regexp.MustCompile(z.Pattern), z.Stops})
		}
	})
	for _, z := range f.rules.zones {
		for _, m := range f.Matches(z.pattern, z.pattern.NumSubexp(), syntax.Range(0, len(f.Mask))) {
			m = f.Trim(m)
			if z.stops == "" {
				f.Spare(syntax.Range(m.From, f.Skip(m.To-1)))
			} else {
				f.Spare(syntax.Range(m.From, f.End(m.From, z.stops)))
			}
		}
	}
	for _, d := range f.Functions {
		f.Spare(syntax.Range(d.From, d.Body))
	}
}

var openingQuote = regexp.MustCompile(`^[rRuUbB]?["']+$`)

// SpareBareStrings spares the strings that start a statement, such as a docstring or "use strict".
func SpareBareStrings(f *File) {
	for _, inside := range f.Strings {
		if !f.IsChanged(inside.From) {
			continue
		}
		from := f.Line(f.LineAt(inside.From)).From
		if openingQuote.MatchString(f.MaskOf(syntax.Range(from, inside.From))) && f.StartsStatement(from) {
			f.Spare(syntax.Range(from, inside.To))
		}
	}
}

// Spare rules out every edit that starts in a span, whether it was proposed earlier or later.
func (f *File) Spare(s syntax.Span) {
	for i := s.From; i < s.To; i++ {
		f.spared[i] = true
	}
}
