package turns

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Frame returns text between tags. The text is not escaped, because a model must be able to quote it. If the
// text holds the closing tag, the tag gets the text's hash as a suffix, which the text cannot contain.
func Frame(tag, attributes, text string) string {
	if strings.Contains(text, "</"+tag) {
		tag += fmt.Sprintf("_%.4x", sha256.Sum256([]byte(text)))
	}
	return "<" + tag + attributes + ">\n" + text + "\n</" + tag + ">"
}
