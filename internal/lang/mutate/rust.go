package mutate

import (
	"regexp"
	"strings"

	"bob/internal/lang"
)

// rustValues give, for a type, a wrong value made from the right one, v.
var rustValues = []struct {
	types *regexp.Regexp
	wrong string
}{
	{re(`^[iu](?:\d+|size)$`), "v ^ 1"}, // v + 1 can overflow
	{re(`^f(?:32|64)$`), "v + 1.0"},
	{re(`^bool$`), "!v"},
	{re(`^char$`), "if v == 'X' { 'Y' } else { 'X' }"},
	{re(`^String$`), `v + "X"`},
	{re(`^&(?:'\w+ )?(?:str|\[.*[^\d]\])$`), "&v[..0]"},
	{re(`^Vec<`), "v.into_iter().skip(1).collect()"},
	{re(`^Option<`), "v.filter(|_| false)"},
	{re(`^(?:\w+::)*Ordering$`), "v.reverse()"},
	{re(`^(?:\w+::)*(?:(?:Hash|BTree)(?:Map|Set)<|VecDeque<|PathBuf$|Duration$|Cow<)`), "{ let _ = v; Default::default() }"},
}

var (
	rustResult = re(`^(?:\w+::)*Result<([^,<>]+|[^,<>]+<[^<>]*>)(?:,.*)?>$`)
	rustFailed = re(`^(?:Err\(|None$|true$|false$|return\b|\w+!\(\)$)`)
)

func rustWrong(declared string) string {
	for _, v := range rustValues {
		if v.types.MatchString(declared) {
			return v.wrong
		}
	}
	return ""
}

func (f *file) rustResult(value lang.Span, declared string) {
	if declared == "" || strings.Contains(declared, "impl ") || rustFailed.MatchString(f.mask(value)) {
		return
	}
	wrong := rustWrong(declared)
	zero := "Default::default()"
	if m := rustResult.FindStringSubmatch(declared); m != nil && rustWrong(m[1]) != "" {
		wrong = "v.map(|v| " + rustWrong(m[1]) + ")"
		zero = "Ok(Default::default())"
	}
	switch {
	case wrong != "" && f.oneLine(value):
		// Naming the type keeps collect(), sum() and into() inferable.
		f.propose(value, "{ let v: "+declared+" = §; "+wrong+" }", sure)
	case !f.startsStatement(value.From):
	case wrong != "" && !strings.Contains(declared, "Ordering"):
		f.propose(span(value.From, value.From), "if true { return "+zero+"; } ", likely)
	case !strings.Contains(declared, "Result") && declared[0] != '&':
		f.propose(span(value.From, value.From), "if true { return "+zero+"; } ", last+last)
	}
}

var afterBlock = re(`^(?:else\b|[.?;=])`)

// rustTails spoils the expression that a function ends in.
func (f *file) rustTails() {
	for _, d := range f.functions {
		from := d.Body + 1
		end := f.Previous(d.To-1) + 1
		for i := from; i < end; {
			stop := f.Find(i, ";{")
			i = f.Skip(stop)
			if i < end && (f.At(stop) == ';' || !afterBlock.MatchString(f.Mask[f.Next(i):])) {
				from = i
			}
		}
		if from < end && f.At(end-1) != ';' {
			f.wrongResult(f.Trim(span(from, end)))
		}
	}
}
