package claims

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// passage is a source, the facts that follow from it, and the words that operators may swap into them.
type passage struct {
	source sentence
	facts  []sentence

	// trusted is true for a built-in passage. Its facts were written for the operators, which can therefore skip some
	// of their precautions.
	trusted         bool
	names, speakers []string
	// additions maps a fact to words that the source does not support.
	additions map[string]string

	// code holds the code spans of a user's document, by shape.
	code map[string][]string
}

// operator makes a fact wrong in one way. It returns "" if it cannot be sure that the result is wrong.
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
	{Direction, reverseDirection},
	{Quantifier, changeQuantifier},
	{Attribution, misattribute},
	{Addition, addUnsupported},
}

var (
	negatives = setOf("not no never none nor neither nothing nobody cannot without hardly")
	hedges    = setOf("if unless when whenever while whether once may might could would or either any example e.g such perhaps")
)

// changeMayStayTrue reports whether a changed fact might still follow from the original, as "If 5 fail, it stops"
// follows from "If 3 fail, it stops".
func (p passage) changeMayStayTrue(fact sentence) bool {
	return !p.trusted && (fact.isNegative() || fact.has(hedges))
}

// notInSource returns the choices that the source does not mention.
func (p passage) notInSource(choices []string) []string {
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
