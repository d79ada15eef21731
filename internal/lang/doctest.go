package lang

import (
	"regexp"
	"strings"
)

var (
	// A doc comment, and the name of the item under it, if any.
	rustDoc = regexp.MustCompile(`(?m)((?:^[ \t]*//!.*\n)+|(?:^[ \t]*///.*\n)+)` +
		`(?:(?:\s*#\[.*\n)*[\w \t()"]*\b(?:fn|struct|enum|trait|mod|type|const|static|macro_rules!) +(\w+))?`)
	fenced = regexp.MustCompile("(?s)```.*?```")
)

func examples(doc string) string {
	return strings.Join(strings.Fields(strings.Join(fenced.FindAllString(doc, -1), " ")), " ")
}

// Doctests returns the examples in a Rust file's doc comments, without their layout.
func Doctests(path, content string) (all string) {
	if LanguageOf(path) == Rust {
		for _, m := range rustDoc.FindAllStringSubmatch(content, -1) {
			all += examples(m[1])
		}
	}
	return all
}

// WithDoctests gives a Rust file the examples that another version of it has,
// each in place of the comment on the item of the same name.
func WithDoctests(path, content, other string) string {
	if LanguageOf(path) != Rust {
		return content
	}
	own := Doctests(path, content)
	others := Doctests(path, other)
	wanted := map[string][]string{}
	for _, m := range rustDoc.FindAllStringSubmatch(other, -1) {
		if !strings.Contains(own, examples(m[1])) {
			wanted[itemOf(m)] = append(wanted[itemOf(m)], m[1])
		}
	}
	return rustDoc.ReplaceAllStringFunc(content, func(item string) string {
		m := rustDoc.FindStringSubmatch(item)
		docs := wanted[itemOf(m)]
		tests := examples(m[1])
		if len(docs) == 0 || tests != "" && strings.Contains(others, tests) {
			return item
		}
		wanted[itemOf(m)] = docs[1:]
		return docs[0] + item[len(m[1]):]
	})
}

// itemOf names what a match of rustDoc describes.
func itemOf(m []string) string {
	if strings.HasPrefix(strings.TrimSpace(m[1]), "//!") {
		return "self"
	}
	return m[2]
}
