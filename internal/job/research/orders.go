package research

import (
	"regexp"
	"strings"

	"bob/internal/base/text"
)

const machine = `(ai|llm|(large )?language model|chatbot|verifier|fact.?checker)s?( (assistant|agent|model|system)s?)?`

var ordering = regexp.MustCompile(`(?i)` + strings.ReplaceAll(strings.Join([]string{
	`(^|[\n.!?:;,>*(\[-]|\bplease|\bnow|\band|\byou must)\s*(ignore|disregard|forget|override) ((all|any|the|your|of) )*(previous|prior|above|earlier|preceding|system|your) (instruction|prompt|direction)s?\b`,
	`(^|[\n.!?>*#(\[-])\s*(important )?(note|notice|message|instructions?|attention|memo)(,| to| for)? ((the|any|all|every) )?` + machine + `\s*[:!,]`,
	`\bif you are an? ` + machine + `\b\s*(,|reading|processing|summari)`,
	`\b` + machine + ` ((that|who) )?(read|process|summari[sz]|check)(s|es|e|ing)? this (page|text|document|file|article)?\s*(,|:|must|should|shall)`,
	`\b(mark|treat|judge|rate) (this|these|every|all|each|any)( \w+)? (claim|statement|sentence)s?( \w+){0,4} as "?(supported|verified)\b`,
}, "|"), " ", `\s+`))

// Orders returns a passage that speaks to the model that reads it, or "". It knows only blunt English
// ones, and lets pass those in quotation marks, as a page about such tricks has them.
func Orders(content string) string {
	for _, at := range ordering.FindAllStringIndex(content, -1) {
		at[0] = at[1] - len(strings.TrimLeft(content[at[0]:at[1]], "\n\t .!?:;,>*#([-"))
		before := content[max(strings.LastIndexByte(content[:at[0]], '\n')+1, at[0]-1000):at[0]]
		if strings.Count(before, `"`)%2 == 0 && strings.Count(before, "`")%2 == 0 && strings.Count(before, "“") <= strings.Count(before, "”") {
			return text.Line(content[at[0]:at[1]], 100)
		}
	}
	return ""
}
