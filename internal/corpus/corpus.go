// Package corpus guards a user's live folder: tests get a clone of it, and the
// folder itself is only ever read, and shown afterwards not to have moved.
package corpus

import (
	"context"
	"errors"
	"path/filepath"
)

// Corpus is a live folder, and its private clone under Home.
type Corpus struct {
	Path string // absolute
	Home string // absolute; bob's own folder for this corpus
}

// State sums up a corpus as it was taken.
type State struct {
	Path   string `json:"path"`
	Head   string `json:"head,omitempty"`
	Files  int    `json:"files"`
	Digest string `json:"digest"`
}

// Moved says how a corpus differs from the state last taken.
type Moved struct{ Path string }

func (m *Moved) Error() string { return "the corpus " + m.Path + " has moved" }

// Clone is the folder in Home that holds the clone.
func (c Corpus) Clone() string { return filepath.Join(c.Home, "clone") }

// Take records the corpus's present state in Home and makes the clone level with it.
func (c Corpus) Take(context.Context) (State, error) { return State{}, errors.ErrUnsupported }

// Check compares the corpus with the state last taken.
func (c Corpus) Check(context.Context) error { return errors.ErrUnsupported }
