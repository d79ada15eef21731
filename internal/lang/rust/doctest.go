package rust

import (
	"regexp"
	"strings"
)

var (
	// docComment matches a doc comment, and the name of the item under it, if any.
	docComment = regexp.MustCompile(`(?m)((?:^[ \t]*//!.*\n)+|(?:^[ \t]*///.*\n)+)` +
		`(?:(?:\s*#\[.*\n)*[\w \t()"]*\b(?:fn|struct|enum|trait|mod|type|const|static|macro_rules!) +(\w+))?`)
	fenced = regexp.MustCompile("(?s)```.*?```")
)

// examples returns the fenced code of a doc comment, without its layout.
func examples(doc string) string {
	return strings.Join(strings.Fields(strings.Join(fenced.FindAllString(doc, -1), " ")), " ")
}

// doctests returns the examples in a file's doc comments, without their layout.
func doctests(content string) (all string) {
	for _, m := range docComment.FindAllStringSubmatch(content, -1) {
		all += examples(m[1])
	}
	return all
}

// withDoctests returns a file with the examples that another version of it has,
// each in place of the comment on the item of the same name.
func withDoctests(content, other string) string {
	own := doctests(content)
	others := doctests(other)
	wanted := map[string][]string{}
	for _, m := range docComment.FindAllStringSubmatch(other, -1) {
		if !strings.Contains(own, examples(m[1])) {
			wanted[itemOf(m)] = append(wanted[itemOf(m)], m[1])
		}
	}
	return docComment.ReplaceAllStringFunc(content, func(item string) string {
		m := docComment.FindStringSubmatch(item)
		docs := wanted[itemOf(m)]
		tests := examples(m[1])
		if len(docs) == 0 || tests != "" && strings.Contains(others, tests) {
			return item
		}
		wanted[itemOf(m)] = docs[1:]
		return docs[0] + item[len(m[1]):]
	})
}

// itemOf returns the name of what a match of docComment describes.
func itemOf(m []string) string {
	if strings.HasPrefix(strings.TrimSpace(m[1]), "//!") {
		return "self"
	}
	return m[2]
}
