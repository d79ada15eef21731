package mutate

import (
	"regexp"
	"sync"

	"bob/internal/lang"
)

// A zone is text that no test can be asked to defend. It starts where its form
// matches, or at the form's group, and runs to one of stops or to the end of
// its statement; or, if the match ends in a bracket, to that one's partner.
type zone struct {
	language lang.Language // "" for all
	form     *regexp.Regexp
	stops    string
}

var re = regexp.MustCompile

const (
	logLevel  = `(?:debug|info|warn|warning|error|exception|critical|trace|fatal|log|print|verbose|silly|notice|http|panic)`
	typeGroup = `(?:[^<>;()\n]|<[^<>;\n]*>)*`
)

// zones are compiled at first use, since the sandbox may start bob anew for every command.
var zones = sync.OnceValue(func() []zone {
	return []zone{
		// Logging.
		{"", re(`(?i)\b(?:[\w.#]*[._#])?(?:s?log|logger|logging|logrus|klog|glog|console|warnings)(?:\(\))?\.(?:with\w*\(.*\)\.)?` + logLevel + `\w*\(`), ""},
		{"", re(`(?m)^[ \t]*(?:this\.|self\.)?(_?(?:log|logf|debug|debugf|warn|trace)\()`), ""},
		{lang.Go, re(`\bfmt\.Fprint\w*\(os\.Stderr\b`), ";"},
		{lang.Python, re(`\bprint\(.*\bsys\.stderr\b|\bsys\.stderr\.write\b`), ";"},
		{lang.Rust, re(`\b(?:\w+::)?(?:debug|info|warn|error|trace|log|dbg|eprintln|eprint|\w*span)!\(`), ""},
		// Errors' messages, and assertions.
		{"", re(`\b(?:\w*(?:Error|Exception|Warning)(?:::\w+)?|Errorf|errors\.(?:New|Wrapf?)|panic)[({]`), ""},
		{lang.Python, re(`\b(?:raise|assert)\b`), ";"},
		{lang.Script, re(`\bthrow\b|\bassert[.(]\w*|\b(?:error|message)\s*:`), ";,"},
		{lang.Rust, re(`(?:\bErr|\.(?:expect|context|with_context|map_err|ok_or|ok_or_else)|\b(?:panic|bail|anyhow|ensure|unreachable|unimplemented|todo|\w*assert\w*)!)\(`), ""},
		{lang.Rust, re(`\bDisplay for \w*Error\w*[^{]*\{`), ""},
		{lang.Python, re(`\bclass \w*(?:Error|Exception)\b.*\n(?:(?:[ \t].*|\r)?\n)*?.*(super\(\).__init__\()`), ""},
		{lang.Script, re(`\bextends \w*Error\b[^}]*?(super\()`), ""},
		{"", re(`\b(?:msg|message) :?= (.).*\n\s*(?:raise|throw)\b`), ";"},
		// Imports, decorators, docstrings and directives.
		{lang.Python, re(`(?m)^[ \t]*(?:import\b|from\b|@|__\w+__\s*[+:]?=|if (?:__name__|(?:\w+\.)?TYPE_CHECKING)\b)`), ";"},
		{lang.Script, re(`(?m)^[ \t]*(?:import\b|export\s+(?:type\b|\*|\{)|@\w)`), ";"},
		{lang.Script, re(`\b(?:require|import)\(`), ""},
		{lang.Rust, re(`#!?\[|\b(?:cfg|env|include\w*)!\(|\bmacro_rules!\s*\w+\s*[({]`), ""},
		{lang.Rust, re(`\b(?:use|extern)\b`), ";{"},
		// Types. Go's are found in its syntax tree.
		{lang.Python, re(`(?m)^[ \t]*(?:class\b|type \w|\w+: TypeAlias)`), ":"},
		{lang.Python, re(`(?m)^[ \t]*(?:self\.)?\w+(: *\S)`), "=,"},
		{lang.Python, re(`\b(?:Literal|Optional|Union|Annotated|Callable|List|Dict|list|dict|tuple)\[|\b(?:TypeVar|NewType|ParamSpec)\(`), ""},
		{lang.Python, re(`\bcast\(\s*(.)`), ","},
		{lang.Script, re(`\b(?:interface|declare)\s+\w[^{;\n]*\{`), ""},
		{lang.Script, re(`\btype\s+\w+\s*[=<]`), ";"},
		{lang.Script, re(`\b(?:const|let|var|readonly|private|public|protected)\s+[\w$#]+[?!]?(\s*:)`), "=;"},
		{lang.Script, re(`(?m)^\s*[\w$#]+\??(:.*(?:;|=\s))`), "=;"}, // a class's field
		{lang.Script, re(`\b(?:as|satisfies)\s`), ",;"},
		{lang.Script, re(`\w(<` + typeGroup + `>)[(\[]`), "("},
		{lang.Rust, re(`\b(?:(?:fn|trait|type|dyn)\s|impl[\s<]|where\b)`), "{;="},
		{lang.Rust, re(`\b(?:struct|union)\s+\w[^{(;]*[{(]`), ""},
		{lang.Rust, re(`\b(?:let|const|static)\s+(?:mut\s+)?\w+(\s*:[^:])`), "=;"},
		{lang.Rust, re(`::<|\w<[^ ]`), ">"},
	}
})

var openingQuote = re(`^[rRuUbB]?["']+$`)

// spareNonLogic marks what is not to be mutated.
func (f *file) spareNonLogic() {
	everything := span(0, len(f.Mask))
	for _, z := range zones() {
		if z.language != "" && z.language != f.Language {
			continue
		}
		for _, m := range f.matches(z.form, z.form.NumSubexp(), everything) {
			m = f.Trim(m)
			if z.stops == "" {
				f.spare(span(m.From, f.Skip(m.To-1)))
			} else {
				f.spare(span(m.From, f.End(m.From, z.stops)))
			}
		}
	}
	for _, s := range f.InlineTests() {
		f.spare(s)
	}
	for _, d := range f.functions {
		f.spare(span(d.From, d.Body))
		if f.Language == lang.Go && d.Name == "Error" {
			f.spare(d.Span)
		}
	}
	if f.Language == lang.Python || f.Language == lang.Script {
		for _, inside := range f.Strings {
			n := f.LineAt(inside.From)
			if from := f.Line(n).From; f.changed[n] && openingQuote.MatchString(f.mask(span(from, inside.From))) && f.startsStatement(from) {
				f.spare(span(from, inside.To)) // a docstring, or "use strict"
			}
		}
	}
}

func (f *file) spare(s lang.Span) {
	for i := s.From; i < s.To; i++ {
		f.spared[i] = true
	}
}
