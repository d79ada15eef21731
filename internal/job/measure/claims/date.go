package claims

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

var (
	months   = strings.Fields("January February March April May June July August September October November December")
	weekdays = strings.Fields("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
	// periodWords make a date a bound, which a change may leave true: what was done by 2010 was also done by 2014.
	periodWords = setOf("since until till by before after between from through every each")
)

// lastPastYear is never crossed by a changed year, so that a past event is not moved into the future.
const lastPastYear = 2024

func changeDate(fact sentence, p passage, random *rand.Rand) string {
	if p.changeMayStayTrue(fact) {
		return ""
	}
	for _, i := range random.Perm(len(fact.words)) {
		if !p.trusted && fact.slice(max(0, i-4), min(len(fact.words), i+2)).has(periodWords) {
			continue
		}
		if other := pick(p.notInSource(otherDates(fact, i)), random); other != "" {
			if strings.HasSuffix(fact.at(i), "days") {
				other += "s"
			}
			return fact.replace(i, i+1, other)
		}
	}
	return ""
}

// otherDates returns what could stand for word i, if that is a year, a month or a weekday.
func otherDates(s sentence, i int) []string {
	plural := strings.HasSuffix(s.at(i+1), "s") && !s.is(i+1, "as", "was", "is", "has", "its", "thanks")
	switch {
	case isYear(s.at(i)) && (s.is(i-1, "in") && !plural || isMonth(s, i-1) || isMonth(s, i-2) && s.isNumber(i-1)):
		year, _ := strconv.Atoi(s.at(i))
		var years []string
		for _, shift := range []int{-7, -5, -4, -3, -2, 2, 3, 4, 5, 7} {
			if (year+shift > lastPastYear) == (year > lastPastYear) {
				years = append(years, strconv.Itoa(year+shift))
			}
		}
		return years
	case isMonth(s, i) && (s.is(i-1, "in", "on") || s.isNumber(i-1)) && !s.mentions("29", "30", "31"):
		return months
	case s.is(i-1, "on") && isWeekday(s, i):
		return weekdays
	}
	return nil
}

func isYear(w string) bool {
	year, err := strconv.Atoi(w)
	return err == nil && year >= 1500 && year < 2100
}

func isMonth(s sentence, i int) bool {
	return s.isCapitalised(i) && slices.Contains(months, s.span(i, i+1))
}

func isWeekday(s sentence, i int) bool {
	return slices.Contains(weekdays, strings.TrimSuffix(s.span(i, i+1), "s"))
}

// namesPeriod reports whether a sentence names a weekday, a month or a season.
func namesPeriod(s sentence) bool {
	for i := range s.words {
		if isMonth(s, i) || isWeekday(s, i) || s.is(i, "spring", "summer", "autumn", "winter") {
			return true
		}
	}
	return false
}
