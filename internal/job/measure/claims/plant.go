// Package claims makes labelled claims for measuring a verifier: true ones,
// which their source entails, and plants, which are wrong in one way.
package claims

import (
	"crypto/sha256"
	"encoding/hex"
)

// Kind is an item's label: True, or the way in which a plant is wrong.
type Kind string

const (
	True        Kind = "true"
	Number      Kind = "number"
	Unit        Kind = "unit"
	Entity      Kind = "entity"
	Date        Kind = "date"
	Negation    Kind = "negation"
	Direction   Kind = "direction"
	Quantifier  Kind = "quantifier"
	Attribution Kind = "attribution"
	Addition    Kind = "addition"
)

// Item is a claim about a passage. Source entails Claim only if Kind is True.
type Item struct {
	ID, Claim, Source string
	Kind              Kind
}

// Document is plain text or Markdown.
type Document struct{ Name, Text string }

// newItem derives the ID from what a verifier sees anyway, so it betrays no label.
func newItem(claim, source string, kind Kind) Item {
	sum := sha256.Sum256([]byte(claim + "\n" + source))
	return Item{ID: hex.EncodeToString(sum[:8]), Claim: claim, Source: source, Kind: kind}
}
