package claims

import (
	"math/rand/v2"
	"slices"
)

// bucket holds the unused items of one kind from one passage.
type bucket struct {
	passage int
	items   []Item
}

// sampler takes items evenly from the passages.
type sampler struct {
	buckets map[Kind][]bucket
	// taken counts the items taken from each passage.
	taken []int
	// balance is, for each passage, the number of true claims taken minus the number of plants.
	balance []int
}

// sample returns pairs of a true claim and a plant. It cycles through the kinds of plant, so that any prefix is
// balanced.
func sample(passages []passage, random *rand.Rand) []Item {
	shuffle(passages, random)
	s := newSampler(passages, random)
	var items []Item
	for {
		round := s.plantKinds()
		// An addition fits most sentences, so stop when no other kind is left, or additions would dominate.
		if len(round) == 0 || len(items) > 0 && slices.Equal(round, []Kind{Addition}) {
			return items
		}
		shuffle(round, random)
		for _, kind := range round {
			if len(s.buckets[True]) == 0 || len(items) == maxItems {
				return items
			}
			pair := []Item{s.take(kind), s.take(True)}
			// Shuffle each pair, so that an item's position does not reveal its label.
			shuffle(pair, random)
			items = append(items, pair...)
		}
	}
}

func newSampler(passages []passage, random *rand.Rand) *sampler {
	s := &sampler{buckets: map[Kind][]bucket{}, taken: make([]int, len(passages)), balance: make([]int, len(passages))}
	// An operator returns "" for a fact that it cannot change.
	seen := map[string]bool{"": true}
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
				s.buckets[kind] = append(s.buckets[kind], bucket{i, items})
			}
		}
	}
	// True claims go first, so that no plant repeats one.
	add(True, func(fact sentence, _ passage, _ *rand.Rand) string { return fact.text })
	for _, o := range operators {
		add(o.kind, o.apply)
	}
	return s
}

func (s *sampler) plantKinds() []Kind {
	var kinds []Kind
	for _, o := range operators {
		if len(s.buckets[o.kind]) > 0 {
			kinds = append(kinds, o.kind)
		}
	}
	return kinds
}

// take removes and returns an item of a kind. It prefers the passage that has given the fewest items, and among those
// the one that has given the fewest with this label.
func (s *sampler) take(kind Kind) Item {
	sign := -1
	if kind == True {
		sign = 1
	}
	buckets := s.buckets[kind]
	best := 0
	for i := range buckets {
		p := buckets[i].passage
		b := buckets[best].passage
		if s.taken[p] < s.taken[b] || s.taken[p] == s.taken[b] && sign*s.balance[p] < sign*s.balance[b] {
			best = i
		}
	}
	chosen := &buckets[best]
	item := chosen.items[0]
	s.taken[chosen.passage]++
	s.balance[chosen.passage] += sign
	chosen.items = chosen.items[1:]
	if len(chosen.items) == 0 {
		s.buckets[kind] = slices.Delete(buckets, best, best+1)
	}
	return item
}

func shuffle[T any](list []T, random *rand.Rand) {
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
}
