package claims

import (
	"math/rand/v2"
	"slices"
)

// A hand holds the items of one kind that one passage has left.
type hand struct {
	passage int
	items   []Item
}

// A deck holds the items that are not yet dealt.
type deck struct {
	hands map[Kind][]hand
	// By passage. Lean is its true claims less its plants.
	dealt, lean []int
}

// deal returns pairs of a true claim and a plant, in rounds of one plant of each kind.
func deal(passages []passage, random *rand.Rand) []Item {
	shuffle(passages, random)
	d := newDeck(passages, random)
	var items []Item
	for {
		round := d.plantKinds()
		// An addition fits most sentences, and alone would swamp the other kinds.
		if len(round) == 0 || len(items) > 0 && slices.Equal(round, []Kind{Addition}) {
			return items
		}
		shuffle(round, random)
		for _, kind := range round {
			if len(d.hands[True]) == 0 || len(items) == maxItems {
				return items
			}
			pair := []Item{d.draw(kind), d.draw(True)}
			shuffle(pair, random) // or the position would give the label away
			items = append(items, pair...)
		}
	}
}

func newDeck(passages []passage, random *rand.Rand) *deck {
	d := &deck{hands: map[Kind][]hand{}, dealt: make([]int, len(passages)), lean: make([]int, len(passages))}
	seen := map[string]bool{"": true} // an operator that skips returns ""
	add := func(kind Kind, apply operator) {
		for i, p := range passages {
			var items []Item
			for _, fact := range p.facts {
				if claim := apply(fact, p, random); !seen[claim] {
					seen[claim] = true
					items = append(items, newItem(claim, p.source.text, kind))
				}
			}
			if len(items) > 0 {
				shuffle(items, random)
				d.hands[kind] = append(d.hands[kind], hand{i, items})
			}
		}
	}
	// True claims go first, so that no plant repeats one.
	add(True, func(fact sentence, _ passage, _ *rand.Rand) string { return fact.text })
	for _, o := range operators {
		add(o.kind, o.apply)
	}
	return d
}

func (d *deck) plantKinds() []Kind {
	var kinds []Kind
	for _, o := range operators {
		if len(d.hands[o.kind]) > 0 {
			kinds = append(kinds, o.kind)
		}
	}
	return kinds
}

// draw takes an item from the passage that has given fewest, and among those
// from the one that most lacks this label.
func (d *deck) draw(kind Kind) Item {
	sign := -1
	if kind == True {
		sign = 1
	}
	hands := d.hands[kind]
	best := 0
	for i := range hands {
		p := hands[i].passage
		b := hands[best].passage
		if d.dealt[p] < d.dealt[b] || d.dealt[p] == d.dealt[b] && sign*d.lean[p] < sign*d.lean[b] {
			best = i
		}
	}
	h := &hands[best]
	item := h.items[0]
	d.dealt[h.passage]++
	d.lean[h.passage] += sign
	h.items = h.items[1:]
	if len(h.items) == 0 {
		d.hands[kind] = slices.Delete(hands, best, best+1)
	}
	return item
}

func shuffle[T any](list []T, random *rand.Rand) {
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
}
