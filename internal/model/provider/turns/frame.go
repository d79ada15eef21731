package turns

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Frame puts text between tags. The text is left as it is, since a model must
// be able to quote it. If it holds the closing tag, the tag gets a suffix that
// the text cannot have foreseen.
func Frame(tag, attributes, text string) string {
	if strings.Contains(text, "</"+tag) {
		tag += fmt.Sprintf("_%.4x", sha256.Sum256([]byte(text)))
	}
	return "<" + tag + attributes + ">\n" + text + "\n</" + tag + ">"
}
