package claims

import (
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	maxItems = 20_000
	// minWords and maxWords bound the length of a passage.
	minWords, maxWords = 60, 130
	// maxPeers is how many code spans of one shape are kept as replacements.
	maxPeers = 20
)

// FromDocuments returns up to 20,000 distinct items, ordered as by [BuiltIn] for as long as
// each kind lasts. The true claims are the documents' own sentences.
func FromDocuments(docs []Document, seed uint64) []Item {
	type excerpt struct {
		sentences []string
		code      map[string][]string
	}
	var excerpts []excerpt
	for _, doc := range docs {
		prose := paragraphs(doc.Text)
		code := codeSpans(prose)
		for _, sentences := range groupIntoPassages(prose) {
			excerpts = append(excerpts, excerpt{sentences, code})
		}
	}

	// Shuffle first, so that huge documents are sampled evenly when the limit is reached.
	random := rand.New(rand.NewPCG(seed, 0))
	shuffle(excerpts, random)
	var passages []passage
	seen := wordSet{}
	for _, e := range excerpts {
		if len(seen) >= maxItems {
			break
		}
		p := passage{code: e.code}
		for _, text := range e.sentences {
			if seen[text] {
				continue
			}
			if s := parseSentence(text); s.standsAlone() {
				seen[text] = true
				p.facts = append(p.facts, s)
			}
		}
		if len(p.facts) > 0 {
			p.source = parseSentence(strings.Join(e.sentences, " "))
			passages = append(passages, p)
		}
	}
	return sample(passages, random)
}

// groupIntoPassages groups sentences into passages, which end at the end of a paragraph where they can.
func groupIntoPassages(paragraphs []string) [][]string {
	var passages [][]string
	var open []string
	var size, lastSize int
	flush := func() {
		switch {
		case size == 0:
		case size < minWords && lastSize > 0 && lastSize+size <= maxWords:
			passages[len(passages)-1] = append(passages[len(passages)-1], open...)
			lastSize += size
		default:
			passages = append(passages, open)
			lastSize = size
		}
		open = nil
		size = 0
	}
	for _, paragraph := range paragraphs {
		for _, s := range splitSentences(paragraph) {
			words := strings.Count(s, " ") + 1
			if words > maxWords || len(s) > 12*maxWords {
				continue
			}
			if size+words > maxWords {
				flush()
			}
			open = append(open, s)
			size += words
		}
		if size >= minWords {
			flush()
		}
	}
	flush()
	return passages
}

// codeSpans returns the distinct code spans of the paragraphs, by their codeShape.
func codeSpans(paragraphs []string) map[string][]string {
	spans := map[string][]string{}
	for _, paragraph := range paragraphs {
		for start, end := range fields(paragraph) {
			span := strings.TrimRight(paragraph[start:end], ".,;:")
			shape := codeShape(span)
			if shape != "" && len(spans[shape]) < maxPeers && !slices.Contains(spans[shape], span) {
				spans[shape] = append(spans[shape], span)
			}
		}
	}
	return spans
}
