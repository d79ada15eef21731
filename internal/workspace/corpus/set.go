package corpus

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
)

// Set is the corpora of one run.
type Set []Corpus

// NewSet gives each live folder a home under dir.
func NewSet(dir string, paths []string) Set {
	var set Set
	for _, path := range paths {
		set = append(set, Corpus{Path: path, Home: filepath.Join(dir, fmt.Sprintf("%.8x", sha256.Sum256([]byte(path))))})
	}
	return set
}

// Check calls [Corpus.Check] for each corpus, and returns the first error.
func (s Set) Check(ctx context.Context) error {
	for _, c := range s {
		if err := c.Check(ctx); err != nil {
			return err
		}
	}
	return nil
}
