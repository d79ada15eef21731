package edit

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

const tabWidth = 4

// reindent carries to, which is indented as from is, over to the indentation of
// found: the lines of file that from matched. ok is false if that would be a
// guess, because from does not nest as found does.
func reindent(file, found, from, to []string) (out []string, reindented, ok bool) {
	known := levels{}
	actual := map[string]string{} // the file's own form of each line the model quoted
	for i, line := range from {
		if blank(line) {
			continue
		}
		if indent, seen := known[width(line)]; seen && width(indent) != width(found[i]) {
			return nil, false, false
		}
		known[width(line)] = indentOf(found[i])
		actual[line] = found[i]
		reindented = reindented || indentOf(line) != indentOf(found[i])
	}
	if !known.nestAlike() {
		return nil, false, false
	}
	model := styleOf(slices.Concat(from, to), style{step: tabWidth})
	convert := known.converter(model, styleOf(found, styleOf(file, model)))

	head, tail := commonEnds(from, to)
	out = slices.Clone(found[:head])
	for _, line := range to[head : len(to)-tail] {
		if quoted, same := actual[line]; same {
			line = quoted
		} else if reindented && blank(line) {
			line = ""
		} else if reindented {
			indent, ok := convert(width(line))
			if !ok {
				return nil, false, false
			}
			line = indent + line[len(indentOf(line)):]
		}
		out = append(out, line)
	}
	return append(out, found[len(found)-tail:]...), reindented, true
}

// levels is the file's indentation for each width that the model used in old.
type levels map[int]string

func (l levels) nestAlike() bool {
	deepest := -1
	for _, w := range slices.Sorted(maps.Keys(l)) {
		if width(l[w]) <= deepest {
			return false
		}
		deepest = width(l[w])
	}
	return true
}

// converter extends l to widths that old did not use, by a rule that must also
// account for every width that it did.
func (l levels) converter(model, file style) func(w int) (indent string, ok bool) {
	base := slices.Min(slices.Collect(maps.Keys(l)))
	shifted := func(w int) int { return width(l[base]) + w - base }
	scaled := func(w int) int { return width(l[base]) + (w-base)/model.step*file.step + (w-base)%model.step }
	rules := []func(int) int{scaled, shifted}
	if model.tabs == file.tabs {
		slices.Reverse(rules)
	}
	for w, indent := range l {
		rules = slices.DeleteFunc(rules, func(rule func(int) int) bool { return rule(w) != width(indent) })
	}
	return func(w int) (string, bool) {
		if indent, ok := l[w]; ok {
			return indent, true
		}
		if len(rules) == 0 || rules[0](w) < 0 {
			return "", false
		}
		return file.indent(rules[0](w)), true
	}
}

// style is how a text is indented: with what, and by how many columns a level.
type style struct {
	tabs bool
	step int
}

// styleOf is the style of lines, or of fallback as far as they do not show one.
func styleOf(lines []string, fallback style) style {
	var tabs, spaces int
	var steps [9]int // how often a line is 2 to 8 columns from the one before
	previous := -1
	for _, line := range lines {
		if blank(line) {
			continue
		}
		if line[0] == '\t' {
			tabs++
		} else if strings.HasPrefix(line, "  ") { // one space only aligns a comment
			spaces++
		}
		w := width(line)
		if step := max(w-previous, previous-w); previous >= 0 && step >= 2 && step < len(steps) {
			steps[step]++
		}
		previous = w
	}
	switch {
	case tabs+spaces == 0:
		return fallback
	case tabs >= spaces:
		return style{tabs: true, step: tabWidth}
	}
	return style{step: cmp.Or(slices.Index(steps[:], slices.Max(steps[:])), fallback.step)}
}

func (s style) indent(columns int) string {
	if s.tabs {
		return strings.Repeat("\t", columns/tabWidth) + strings.Repeat(" ", columns%tabWidth)
	}
	return strings.Repeat(" ", columns)
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// width is the columns by which line is indented.
func width(line string) int {
	indent := indentOf(line)
	return len(indent) + (tabWidth-1)*strings.Count(indent, "\t")
}
