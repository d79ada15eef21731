package edit

import (
	"math/bits"
	"slices"
	"strings"
)

// maxComparedLines is how many lines of old are compared: one for each bit of a mask.
const maxComparedLines = 64

// findSimilar returns the index of the line in file at which old fits best, and whether it fits at all. The
// result is used only in advice. Two lines are similar by the trigrams (runs of three bytes) that they share.
// Each shared trigram is a vote for the starting line that it implies, so one pass over the file is enough.
func findSimilar(file, old []string) (first int, similar bool) {
	type trigram struct {
		// in has a bit for each line of old that holds the trigram.
		in uint64
		// seenAt is the last line of file that held it, counted from 1.
		seenAt int
	}
	old = old[:min(len(old), maxComparedLines)]
	trigrams := map[string]*trigram{}
	var sizes [maxComparedLines]float64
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
		var shared [maxComparedLines]float64
		for j := range len(line) - 2 {
			if t := trigrams[line[j:j+3]]; t != nil && t.seenAt <= n {
				t.seenAt = n + 1
				for in := t.in; in != 0; in &= in - 1 {
					shared[bits.TrailingZeros64(in)]++
				}
			}
		}
		for i, count := range shared[:len(old)] {
			// A long line shares many trigrams by chance, so its votes count for less.
			if count > 0 {
				votes[n-i+len(old)] += count * min(1, 0.5+0.5*sizes[i]/float64(len(line)-2))
			}
		}
	}
	best := slices.Max(votes)
	return max(0, slices.Index(votes, best)-len(old)), best >= total/5
}
