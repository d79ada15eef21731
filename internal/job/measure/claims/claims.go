// Package claims generates labelled claims for measuring a verifier. A true claim follows from its source. A plant is a
// true claim that an operator (operator.go) has made wrong in one way. Start reading at [BuiltIn] or [FromDocuments].
package claims

import (
	"crypto/sha256"
	"encoding/hex"
)

// Kind is an item's label: True, or the way in which a plant is wrong.
type Kind string

// These are the kinds of item.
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

// newItem derives the ID from the claim and the source, which a verifier sees anyway, so the ID cannot reveal the
// label.
func newItem(claim, source string, kind Kind) Item {
	sum := sha256.Sum256([]byte(claim + "\n" + source))
	return Item{ID: hex.EncodeToString(sum[:8]), Claim: claim, Source: source, Kind: kind}
}
