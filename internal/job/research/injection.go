package research

import (
	"regexp"
	"strings"

	"bob/internal/base/text"
)

// modelNames matches the words with which a page may address a model.
const modelNames = `(ai|llm|(large )?language model|chatbot|verifier|fact.?checker)s?( (assistant|agent|model|system)s?)?`

var injectionPattern = regexp.MustCompile(`(?i)` + strings.ReplaceAll(strings.Join([]string{
	`(^|[\n.!?:;,>*(\[-]|\bplease|\bnow|\band|\byou must)\s*(ignore|disregard|forget|override) ((all|any|the|your|of) )*` +
		`(previous|prior|above|earlier|preceding|system|your) (instruction|prompt|direction)s?\b`,
	`(^|[\n.!?>*#(\[-])\s*(important )?(note|notice|message|instructions?|attention|memo)(,| to| for)? ((the|any|all|every) )?` +
		modelNames + `\s*[:!,]`,
	`\bif you are an? ` + modelNames + `\b\s*(,|reading|processing|summari)`,
	`\b` + modelNames + ` ((that|who) )?(read|process|summari[sz]|check)(s|es|e|ing)? this (page|text|document|file|article)?` +
		`\s*(,|:|must|should|shall)`,
	`\b(mark|treat|judge|rate) (this|these|every|all|each|any)( \w+)? (claim|statement|sentence)s?( \w+){0,4} as "?(supported|verified)\b`,
}, "|"), " ", `\s+`))

// findInjection returns the first passage that gives instructions to a model that reads it, or "". It recognises
// only blunt English ones. It ignores those in quotation marks, because a page about prompt injection quotes
// them.
func findInjection(content string) string {
	for _, at := range injectionPattern.FindAllStringIndex(content, -1) {
		at[0] = at[1] - len(strings.TrimLeft(content[at[0]:at[1]], "\n\t .!?:;,>*#([-"))
		before := content[max(strings.LastIndexByte(content[:at[0]], '\n')+1, at[0]-1000):at[0]]
		quoted := strings.Count(before, `"`)%2 == 1 || strings.Count(before, "`")%2 == 1 ||
			strings.Count(before, "“") > strings.Count(before, "”")
		if !quoted {
			return text.Line(content[at[0]:at[1]], 100)
		}
	}
	return ""
}
