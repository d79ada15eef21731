package claims

import (
	"embed"
	"io/fs"
	"math/rand/v2"
	"strings"

	"bob/internal/base/text"
)

// passageFiles holds the built-in passages. Each block of a file has a passage on one line, then "names: A | B", then
// its reworded facts as "- Fact." or "- Fact. + words that the passage does not support". The operators trust these
// facts. So a fact must not be true of the other name or the other speaker, and a bound or a rounding must be within a
// fifth of the exact figure.
//
//go:embed passages/*.txt
var passageFiles embed.FS

// BuiltIn returns at least 1,000 distinct synthetic items, the same for the same
// seed. Any prefix is about half true, and spread over the kinds and the passages.
func BuiltIn(seed uint64) []Item {
	return sample(builtInPassages(), rand.New(rand.NewPCG(seed, 0)))
}

func builtInPassages() []passage {
	var passages []passage
	// An embedded file cannot fail to be listed or read.
	paths, _ := fs.Glob(passageFiles, "passages/*.txt")
	for _, path := range paths {
		content, _ := passageFiles.ReadFile(path)
		for block := range strings.SplitSeq(strings.TrimSpace(text.LF(string(content))), "\n\n") {
			passages = append(passages, parsePassage(block))
		}
	}
	return passages
}

func parsePassage(block string) passage {
	lines := strings.Split(block, "\n")
	p := passage{
		source:    parseSentence(lines[0]),
		names:     strings.Split(strings.TrimPrefix(lines[1], "names: "), " | "),
		additions: map[string]string{},
		trusted:   true,
	}
	for _, line := range lines[2:] {
		text, tail, _ := strings.Cut(strings.TrimPrefix(line, "- "), " + ")
		fact := parseSentence(text)
		p.facts = append(p.facts, fact)
		p.additions[text] = tail
		if from, to, ok := findSpeaker(fact); ok {
			p.speakers = append(p.speakers, "the "+fact.span(from+1, to))
		}
	}
	return p
}
