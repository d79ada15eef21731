package claims

import (
	"regexp"
	"strings"
	"unicode"

	"bob/internal/base/text"
)

var (
	listMarker = regexp.MustCompile(`^(?:[-*+•]|\d{1,3}[.)]) (?:\[[ xX]\] )?`)
	link       = regexp.MustCompile(`\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\])`)
	emphasis   = regexp.MustCompile(`(^| )(?:\*{1,3}|_{1,2})([^ *_][^*_]*)(?:\*{1,3}|_{1,2})`)

	// rawBlocks lists the opening and closing marks of blocks that contain no prose, though they may contain blank
	// lines.
	rawBlocks = [][2]string{{"<!--", "-->"}, {"<pre", "</pre>"}, {"<script", "</script>"}, {"<style", "</style>"},
		{"<table", "</table>"}}
)

// paragraphs returns the prose of a document without its markup, a line for each paragraph or list item.
func paragraphs(content string) []string {
	var all, open []string
	flush := func() {
		if len(open) > 0 {
			all = append(all, plainText(strings.Join(open, " ")))
		}
		open = nil
	}
	// closer is the mark that ends the block being skipped.
	closer := ""
	for raw := range strings.Lines(withoutFrontMatter(text.LF(text.Decode([]byte(content))))) {
		line := strings.Join(strings.Fields(raw), " ")
		if closer != "" {
			if strings.HasPrefix(line, closer) || strings.HasSuffix(closer, ">") && strings.Contains(line, closer) {
				closer = ""
			}
			continue
		}
		marker := listMarker.FindString(line)
		line = line[len(marker):]
		closer = blockCloser(line)
		switch {
		case line != "" && strings.Trim(line, "=-") == "":
			// The lines so far were an underlined heading.
			open = nil
		case closer != "" || !isProse(line):
			flush()
		case len(open) == 0 && (strings.HasPrefix(raw, "    ") || raw[0] == '\t'):
			// Skip indented code.
		case marker != "":
			flush()
			open = []string{line}
		default:
			open = append(open, line)
		}
	}
	flush()
	return all
}

func withoutFrontMatter(text string) string {
	if strings.HasPrefix(text, "---\n") {
		if _, rest, ok := strings.Cut(text, "\n---\n"); ok {
			return rest
		}
	}
	return text
}

// blockCloser returns what ends the code or HTML that a line leaves open, or "".
func blockCloser(line string) string {
	if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
		info := strings.TrimLeft(line, line[:1])
		if !strings.Contains(info, "```") {
			return line[:len(line)-len(info)]
		}
	}
	for _, block := range rawBlocks {
		if strings.HasPrefix(line, block[0]) && !strings.Contains(line, block[1]) {
			return block[1]
		}
	}
	return ""
}

// isProse rejects headings, tables, HTML, images, link definitions and binary data. It also rejects block quotes and
// struck text, which the document itself may not assert.
func isProse(line string) bool {
	return line != "" && !strings.Contains("#|<>!", line[:1]) &&
		!strings.Contains(line, " | ") && !strings.Contains(line, "]: ") && !strings.Contains(line, "~~") &&
		!strings.ContainsFunc(line, func(r rune) bool { return r == unicode.ReplacementChar || unicode.IsControl(r) })
}

func plainText(text string) string {
	if strings.Contains(text, "[") {
		text = link.ReplaceAllString(text, "$1")
	}
	if strings.ContainsAny(text, "*_") {
		text = emphasis.ReplaceAllString(text, "$1$2")
	}
	return text
}
