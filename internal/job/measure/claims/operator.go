package claims

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// A passage is a source, the claims that it entails, and what may be swapped into them.
type passage struct {
	source sentence
	facts  []sentence

	// A trusted passage is built in. Its facts were written for the operators,
	// which may therefore drop some of their caution.
	trusted         bool
	names, speakers []string
	tails           map[string]string // by fact: an unsupported addition

	code map[string][]string // the code spans of a user's document, by shape
}

// An operator makes a fact wrong in one way. It returns "" if it cannot be sure of that.
type operator func(fact sentence, p passage, random *rand.Rand) string

var operators = []struct {
	kind  Kind
	apply operator
}{
	{Number, changeNumber},
	{Unit, changeUnit},
	{Entity, changeEntity},
	{Date, changeDate},
	{Negation, negate},
	{Direction, reverse},
	{Quantifier, changeQuantifier},
	{Attribution, misattribute},
	{Addition, addUnsupported},
}

var (
	negatives = setOf("not no never none nor neither nothing nobody cannot without hardly")
	hedges    = setOf("if unless when whenever while whether once may might could would or either any example e.g such perhaps")
)

// unsure reports whether a changed fact might still follow from the original,
// as "If 5 fail, it stops" does from "If 3 fail, it stops".
func (p passage) unsure(fact sentence) bool {
	return !p.trusted && (fact.negative() || fact.has(hedges))
}

// absent returns the choices that the source does not mention.
func (p passage) absent(choices []string) []string {
	source := strings.ToLower(p.source.text)
	return slices.DeleteFunc(slices.Clone(choices), func(c string) bool { return strings.Contains(source, strings.ToLower(c)) })
}

// pick returns one of the choices, or "" if there are none.
func pick(choices []string, random *rand.Rand) string {
	if len(choices) == 0 {
		return ""
	}
	return choices[random.IntN(len(choices))]
}
