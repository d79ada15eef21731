// Package stock counts what is on the shelf.
package stock

// Total is the sum of the counts.
func Total(counts []int) int {
	sum := 0
	for _, n := range counts {
		sum += n
	}
	return sum
}
