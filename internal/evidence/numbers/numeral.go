package numbers

import (
	"math"
	"strconv"
	"strings"
	"unicode"
)

// A number is a value and the size of its last digit.
type number struct{ value, step float64 }

func isNumeric(s string) bool {
	s = strings.TrimPrefix(s, ".")
	return s != "" && s[0] >= '0' && s[0] <= '9'
}

// parseNumeral returns what some digits can mean, the likeliest first. "1,250" may also be one and a quarter, and
// "1.2.3" is no number.
func parseNumeral(s string) (meanings []number) {
	s, exponent, _ := strings.Cut(s, "e")
	// A missing exponent parses as zero.
	power, _ := strconv.Atoi(exponent)
	_, last, spaced := strings.Cut(s, " ")
	s = strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) || r == '.' || r == ',' {
			return r
		}
		return -1
	}, s)
	for _, style := range [][2]string{{".", ","}, {",", "."}} {
		whole, fraction, _ := strings.Cut(s, style[0])
		groups := strings.Split(whole, style[1])
		v, err := strconv.ParseFloat(strings.Join(groups, "")+"."+fraction, 64)
		if err == nil && validGrouping(groups) && len(s) < 30 {
			meanings = append(meanings, number{v * math.Pow10(power), math.Pow10(power - len(fraction))})
		}
	}
	// The digits may be two separate numbers, as in "on May 5 , 300 came".
	if spaced && len(meanings) > 0 && len(last) < 6 {
		meanings = append(meanings, parseNumeral(strings.TrimPrefix(last, ", "))...)
	}
	return meanings
}

// validGrouping reports whether digits are grouped in thousands, or in the Indian style of "12,34,567".
func validGrouping(groups []string) bool {
	last := len(groups) - 1
	for _, g := range groups[min(1, last):last] {
		if len(g) != 2 && len(g) != 3 {
			return false
		}
	}
	return last == 0 || len(groups[last]) == 3 && len(groups[0]) <= 3 && groups[0] != "0"
}

// parseSpelled parses a number in words, such as "two hundred and forty-first", that runs from token i up to end.
func (ts tokens) parseSpelled(i int) (n number, isOrdinal bool, end int) {
	var total, group float64
	// The value of the next word must be below this limit.
	limit := 100.0
	end = i
	for {
		j := end
		if j > i && (ts.word(j) == "-" || ts.word(j) == "and" && n.step >= 100) {
			j++
		}
		w := ts.word(j)
		v, isCardinal := cardinals[w]
		scale := scales[w]
		switch {
		case isCardinal && v < limit:
			group += v
			n.step = 1
			limit = 0
			if v >= 20 {
				limit = 10
			}
		case ordinals[w] > 0 && ordinals[w] < limit && (j == i || w != "second"):
			return number{total + group + ordinals[w], 1}, true, j + 1
		case j == i && w == "a" && scales[ts.word(j+1)] > 0:
			group = 1
		case scale > 0 && scale <= 100 && group > 0 && group < 100:
			group *= scale
			n.step = scale
			limit = 100
		case scale > 100 && group > 0:
			total += group * scale
			group = 0
			n.step = scale
			limit = 100
		default:
			n.value = total + group
			return n, false, end
		}
		end = j + 1
	}
}
