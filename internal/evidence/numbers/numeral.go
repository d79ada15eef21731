package numbers

import (
	"math"
	"strconv"
	"strings"
	"unicode"
)

// A number is a value and the size of its last digit.
type number struct{ value, step float64 }

func numeric(s string) bool {
	s = strings.TrimPrefix(s, ".")
	return s != "" && s[0] >= '0' && s[0] <= '9'
}

// numeral gives what the digits can mean, the likeliest first: "1,250" is also
// one and a quarter, and "1.2.3" is no number.
func numeral(s string) (meanings []number) {
	s, exponent, _ := strings.Cut(s, "e")
	power, _ := strconv.Atoi(exponent) // none is zero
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
		if err == nil && grouped(groups) && len(s) < 30 {
			meanings = append(meanings, number{v * math.Pow10(power), math.Pow10(power - len(fraction))})
		}
	}
	if spaced && len(meanings) > 0 && len(last) < 6 { // "on May 5 , 300 came"
		meanings = append(meanings, numeral(strings.TrimPrefix(last, ", "))...)
	}
	return meanings
}

// grouped allows thousands, and the pairs of "12,34,567".
func grouped(groups []string) bool {
	last := len(groups) - 1
	for _, g := range groups[min(1, last):last] {
		if len(g) != 2 && len(g) != 3 {
			return false
		}
	}
	return last == 0 || len(groups[last]) == 3 && len(groups[0]) <= 3 && groups[0] != "0"
}

// spelled reads a number in words, such as "two hundred and forty-first", from i up to end.
func (ts tokens) spelled(i int) (n number, isOrdinal bool, end int) {
	var total, group float64
	room := 100.0 // what the next word must stay under
	for end = i; ; {
		j := end
		if j > i && (ts.word(j) == "-" || ts.word(j) == "and" && n.step >= 100) {
			j++
		}
		w := ts.word(j)
		v, isCardinal := cardinals[w]
		switch scale := scales[w]; {
		case isCardinal && v < room:
			group = group + v
			n.step = 1
			room = 0
			if v >= 20 {
				room = 10
			}
		case ordinals[w] > 0 && ordinals[w] < room && (j == i || w != "second"):
			return number{total + group + ordinals[w], 1}, true, j + 1
		case j == i && w == "a" && scales[ts.word(j+1)] > 0:
			group = 1
		case scale > 0 && scale <= 100 && group > 0 && group < 100:
			group = group * scale
			n.step = scale
			room = 100
		case scale > 100 && group > 0:
			total = total + group*scale
			group = 0
			n.step = scale
			room = 100
		default:
			n.value = total + group
			return n, false, end
		}
		end = j + 1
	}
}
