package testreport

import "bob/internal/lang/spec"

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

// Compare returns how after differs from before. Tests that share an identity are counted,
// so a failing or deleted twin shows. Sub-cases can have names that vary from
// run to run, so a missing one is not lost while its function still passes with
// at least as many passing sub-cases.
func Compare(before, after Report) Delta {
	was := summarize(before)
	is := summarize(after)
	d := Delta{Lost: lostTests(before, was, is)}

	seen := map[identity]spec.Tally{}
	for _, t := range after {
		id := identify(t)
		old := was.twins[id]
		now := is.twins[id]
		earlier := seen[id]
		switch t.Outcome {
		case Failed:
			// When one twin is fixed and another breaks, only their order shows it.
			swapped := old.Total() == now.Total() && old.order[earlier.Total()] == Passed
			switch {
			case earlier.Failed < old.Failed && !swapped && t.Suite != spec.Overflow.Suite:
				d.Known = append(d.Known, t)
			case old.Passed > 0:
				d.Broken = append(d.Broken, t)
			default:
				d.Failing = append(d.Failing, t)
			}
		case Passed:
			if earlier.Passed >= old.Passed && earlier.Passed-old.Passed < now.Total()-old.Total() {
				d.Added = append(d.Added, t)
			}
		case Skipped:
		}
		seen[id] = earlier.With(t.Outcome)
	}
	return d
}

// lostTests returns the tests that passed before, and now neither pass nor fail.
func lostTests(before Report, was, is summary) (lost []Test) {
	passesSeen := map[identity]int{}
	for _, t := range before {
		if t.Outcome != Passed {
			continue
		}
		id := identify(t)
		old := was.twins[id]
		now := is.twins[id]
		passesSeen[id]++
		passingOrBroken := passesSeen[id] <= now.Passed+max(0, now.Failed-old.Failed)
		// In pytest, a function that has been given cases has no entry of its own any more.
		cases := is.subCases[id]
		becameTable := now.Total() == 0 && old.Passed == 1 && cases.Passed > 0 && cases.Passed == cases.Total()
		switch {
		case passingOrBroken:
		case now.Skipped > old.Skipped:
			lost = append(lost, Test{Suite: t.Suite, Name: t.Name, Outcome: Skipped})
		case !becameTable && !isRenamedCase(t, was, is):
			lost = append(lost, Test{Suite: t.Suite, Name: t.Name})
		}
	}
	return lost
}

// isRenamedCase reports whether t is a sub-case of a function that still passes, with no fewer passing cases.
func isRenamedCase(t Test, was, is summary) bool {
	parent, ok := parentOf(t)
	if !ok {
		return false
	}
	// In pytest and JUnit 5 the function has no entry of its own.
	function := is.twins[parent]
	cases := is.subCases[parent]
	passes := function.Failed+cases.Failed == 0 && function.Passed >= was.twins[parent].Passed
	return passes && cases.Passed >= was.subCases[parent].Passed
}

type identity struct{ suite, name string }

func identify(t Test) identity { return identity{t.Suite, t.Name} }

// parentOf returns the function that t is a sub-case of.
func parentOf(t Test) (parent identity, ok bool) {
	function, ok := subCaseIn(t.Name)
	return identity{t.Suite, function}, ok
}

// twins are the tests of one report that share an identity. Mostly there is only one.
type twins struct {
	spec.Tally
	order []Outcome
}

// summary counts the tests of one report.
type summary struct {
	twins map[identity]twins
	// subCases counts the cases of each test function.
	subCases map[identity]spec.Tally
}

func summarize(r Report) summary {
	s := summary{make(map[identity]twins, len(r)), map[identity]spec.Tally{}}
	for _, t := range r {
		group := s.twins[identify(t)]
		s.twins[identify(t)] = twins{group.With(t.Outcome), append(group.order, t.Outcome)}
		if parent, ok := parentOf(t); ok {
			s.subCases[parent] = s.subCases[parent].With(t.Outcome)
		}
	}
	return s
}
