package claims

import (
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	maxItems           = 20_000
	minWords, maxWords = 60, 130 // of a passage
	maxPeers           = 20      // code spans of one shape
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
		for _, sentences := range pack(prose) {
			excerpts = append(excerpts, excerpt{sentences, code})
		}
	}

	// Of huge documents, a sample is enough.
	random := rand.New(rand.NewPCG(seed, 0))
	shuffle(excerpts, random)
	var passages []passage
	seen := set{}
	for _, e := range excerpts {
		if len(seen) >= maxItems {
			break
		}
		p := passage{code: e.code}
		for _, text := range e.sentences {
			if seen[text] {
				continue
			}
			if s := parse(text); s.standsAlone() {
				seen[text] = true
				p.facts = append(p.facts, s)
			}
		}
		if len(p.facts) > 0 {
			p.source = parse(strings.Join(e.sentences, " "))
			passages = append(passages, p)
		}
	}
	return deal(passages, random)
}

// pack groups sentences into passages, which end with a paragraph where they can.
func pack(paragraphs []string) [][]string {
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
		for _, s := range sentences(paragraph) {
			words := strings.Count(s, " ") + 1
			if words > maxWords || len(s) > 12*maxWords {
				continue
			}
			if size+words > maxWords {
				flush()
			}
			open = append(open, s)
			size = size + words
		}
		if size >= minWords {
			flush()
		}
	}
	flush()
	return passages
}

func codeSpans(paragraphs []string) map[string][]string {
	spans := map[string][]string{}
	for _, paragraph := range paragraphs {
		for start, end := range fields(paragraph) {
			span := strings.TrimRight(paragraph[start:end], ".,;:")
			if shape := codeShape(span); shape != "" && len(spans[shape]) < maxPeers && !slices.Contains(spans[shape], span) {
				spans[shape] = append(spans[shape], span)
			}
		}
	}
	return spans
}
