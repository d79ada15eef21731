package edit

import (
	"math/bits"
	"slices"
	"strings"
)

// maxCompared is how many lines of old are compared: one for each bit of a mask.
const maxCompared = 64

// nearest is the line of file at which old fits best, if it fits at all. It is
// for hints only. Lines are alike as far as they share runs of three bytes, and
// each likeness is a vote for the start that it implies, so one pass is enough.
func nearest(file, old []string) (first int, similar bool) {
	type trigram struct {
		in     uint64 // which lines of old hold it
		seenAt int    // the last line of file that did, from 1
	}
	old = old[:min(len(old), maxCompared)]
	trigrams := map[string]*trigram{}
	var sizes [maxCompared]float64
	total := 0.0
	for i, line := range old {
		line = strings.TrimSpace(line)
		for j := range len(line) - 2 {
			t := trigrams[line[j:j+3]]
			if t == nil {
				t = &trigram{}
				trigrams[line[j:j+3]] = t
			}
			if t.in&(1<<i) == 0 {
				t.in |= 1 << i
				sizes[i]++
				total++
			}
		}
	}
	if total == 0 {
		return 0, false
	}

	votes := make([]float64, len(file)+len(old))
	for n, line := range file {
		line = strings.TrimSpace(line)
		var shared [maxCompared]float64
		for j := range len(line) - 2 {
			if t := trigrams[line[j:j+3]]; t != nil && t.seenAt <= n {
				t.seenAt = n + 1
				for in := t.in; in != 0; in &= in - 1 {
					shared[bits.TrailingZeros64(in)]++
				}
			}
		}
		for i, count := range shared[:len(old)] {
			if count > 0 { // a long line shares much by chance, so it counts for less
				votes[n-i+len(old)] += count * min(1, 0.5+0.5*sizes[i]/float64(len(line)-2))
			}
		}
	}
	best := slices.Max(votes)
	return max(0, slices.Index(votes, best)-len(old)), best >= total/5
}
