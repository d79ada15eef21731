package testreport

import "regexp"

// Delta is how a run differs from an earlier one. Each list keeps the order of
// its report.
type Delta struct {
	// Broken passed before, and fails now.
	Broken []Test
	// Lost passed before, and is now skipped (Outcome Skipped) or missing
	// (Outcome "").
	Lost []Test
	// Failing fails now, and neither passed nor failed before: it is new, was
	// skipped, or is a new failure of a whole suite.
	Failing []Test
	// Known failed before, and still does.
	Known []Test
	// Added passes now, and was absent before.
	Added []Test
}

// Compare sets after against before. Tests that share an identity are counted,
// so a failing or deleted twin shows. Sub-cases can have names that vary from
// run to run, so a missing one is not lost while its function still passes with
// at least as many passing sub-cases.
func Compare(before, after Report) Delta {
	var d Delta
	was := twinsOf(before)
	is := twinsOf(after)

	seen := map[identity]tally{}
	for _, t := range after {
		id := identify(t)
		old := was[id]
		now := is[id]
		earlier := seen[id]
		switch t.Outcome {
		case Failed:
			// When one twin is mended and another breaks, only their order tells.
			swapped := old.total() == now.total() && old.order[earlier.total()] == Passed
			switch {
			case earlier.failed < old.failed && !swapped && t.Suite != overflowSuite:
				d.Known = append(d.Known, t)
			case old.passed > 0:
				d.Broken = append(d.Broken, t)
			default:
				d.Failing = append(d.Failing, t)
			}
		case Passed:
			if earlier.passed >= old.passed && earlier.passed-old.passed < now.total()-old.total() {
				d.Added = append(d.Added, t)
			}
		case Skipped:
		}
		seen[id] = earlier.with(t.Outcome)
	}

	casesBefore := subCasesOf(before)
	casesAfter := subCasesOf(after)
	clear(seen)
	for _, t := range before {
		if t.Outcome != Passed {
			continue
		}
		id := identify(t)
		old := was[id]
		now := is[id]
		seen[id] = seen[id].with(Passed)
		if seen[id].passed <= now.passed+max(0, now.failed-old.failed) {
			continue // still passing, or listed as broken
		}
		lost := Test{Suite: t.Suite, Name: t.Name}
		if now.skipped > old.skipped {
			lost.Outcome = Skipped
		} else if cases := casesAfter[id]; now.total() == 0 && old.passed == 1 && cases.passed > 0 && cases.passed == cases.total() {
			continue // it has become a table, and in pytest only the cases have entries
		} else if parent, ok := parentOf(t); ok {
			// In pytest and JUnit 5 the function has no entry of its own.
			self := is[parent]
			cases := casesAfter[parent]
			passes := self.failed+cases.failed == 0 && self.passed >= was[parent].passed
			if passes && cases.passed >= casesBefore[parent].passed {
				continue
			}
		}
		d.Lost = append(d.Lost, lost)
	}
	return d
}

type identity struct{ suite, name string }

func identify(t Test) identity { return identity{t.Suite, t.Name} }

// parentOf is the function that t is a sub-case of.
func parentOf(t Test) (parent identity, ok bool) {
	for _, form := range []*regexp.Regexp{goSubtest, parametrised} {
		if m := form.FindStringSubmatch(t.Name); m != nil {
			return identity{t.Suite, m[1]}, true
		}
	}
	return identity{}, false
}

type tally struct{ passed, failed, skipped int }

func (c tally) total() int { return c.passed + c.failed + c.skipped }

func (c tally) with(o Outcome) tally {
	switch o {
	case Passed:
		c.passed++
	case Failed:
		c.failed++
	default:
		c.skipped++
	}
	return c
}

// twins are the tests of one report that share an identity. Most have one.
type twins struct {
	tally
	order []Outcome
}

func twinsOf(r Report) map[identity]twins {
	all := make(map[identity]twins, len(r))
	for _, t := range r {
		group := all[identify(t)]
		all[identify(t)] = twins{group.with(t.Outcome), append(group.order, t.Outcome)}
	}
	return all
}

func subCasesOf(r Report) map[identity]tally {
	all := map[identity]tally{}
	for _, t := range r {
		if parent, ok := parentOf(t); ok {
			all[parent] = all[parent].with(t.Outcome)
		}
	}
	return all
}
