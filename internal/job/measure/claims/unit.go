package claims

import "math/rand/v2"

// largerUnits maps each unit to a larger one, and to the largest amount of it that is plausible.
var largerUnits = map[string]struct {
	unit      string
	maxAmount float64
}{
	"milliseconds": {"seconds", 500}, "ms": {"seconds", 500},
	"seconds": {"minutes", 90}, "minutes": {"hours", 12}, "hours": {"days", 10},
	"days": {"weeks", 35}, "weeks": {"months", 18}, "months": {"years", 11},

	"millimetres": {"centimetres", 100}, "millimeters": {"centimeters", 100}, "mm": {"cm", 100},
	"centimetres": {"inches", 100}, "centimeters": {"inches", 100}, "cm": {"inches", 100},
	"feet": {"metres", 3000}, "kilometres": {"miles", 1e5}, "kilometers": {"miles", 1e5}, "km": {"miles", 1e5},
	"acres": {"hectares", 1e7},

	"grams": {"ounces", 100}, "ounces": {"pounds", 100}, "pounds": {"kilograms", 1e4}, "lb": {"kg", 1e4},
	"litres": {"gallons", 1e7}, "liters": {"gallons", 1e7}, "pints": {"litres", 100},
	"watts": {"kilowatts", 100}, "kilowatts": {"megawatts", 2}, "megawatts": {"gigawatts", 20},

	"bytes": {"kilobytes", 999}, "kilobytes": {"megabytes", 999}, "megabytes": {"gigabytes", 100}, "gigabytes": {"terabytes", 20},
	"kb": {"MB", 999}, "mb": {"GB", 100}, "gb": {"TB", 20}, "kib": {"MiB", 999}, "mib": {"GiB", 100}, "gib": {"TiB", 20},
}

var (
	// smallerUnits are used only for a measure that is plainly exact: what is 60 metres deep is not 60 feet deep.
	smallerUnits = map[string]string{"metres": "feet", "meters": "feet", "miles": "kilometres", "inches": "centimetres",
		"kilograms": "pounds", "kg": "lb"}
	dimensions = setOf("long deep high tall wide across length width diameter measures weight weighs north south east west")
)

func changeUnit(fact sentence, p passage, random *rand.Rand) string {
	for _, i := range random.Perm(len(fact.words)) {
		v, ok := growableAmount(fact, i, p)
		if !ok {
			continue
		}
		if unit := otherUnit(fact, i+1, v); unit != "" && len(p.notInSource([]string{fact.at(i) + " " + unit})) > 0 {
			return fact.replace(i+1, i+2, unit)
		}
	}
	return ""
}

// otherUnit returns what could stand for word i, if that is the unit of the amount v.
func otherUnit(s sentence, i int, v float64) string {
	larger := largerUnits[s.at(i)]
	switch {
	case s.is(i, "pounds") && !s.has(dimensions):
		// The pounds may be money.
		return ""
	case s.is(i, "hours", "days", "weeks") && namesPeriod(s.slice(max(0, i-4), min(len(s.words), i+6))):
		// A larger unit might not fit the period, as in "ten weeks in June".
		return ""
	case v <= larger.maxAmount:
		return larger.unit
	case s.has(dimensions) && !s.has(bounds):
		return smallerUnits[s.at(i)]
	}
	return ""
}
