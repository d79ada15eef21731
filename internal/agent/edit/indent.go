package edit

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

const tabWidth = 4

// reindent converts newLines from the model's indentation to the file's. It learns the conversion by comparing
// oldLines with found, the lines of file that they matched. ok is false if those two are nested differently, since
// any result would be a guess.
func reindent(file, found, oldLines, newLines []string) (out []string, reindented, ok bool) {
	known := levels{}
	// actual maps each line that the model quoted to the file's own form of it.
	actual := map[string]string{}
	for i, line := range oldLines {
		if isBlank(line) {
			continue
		}
		if indent, seen := known[indentWidth(line)]; seen && indentWidth(indent) != indentWidth(found[i]) {
			return nil, false, false
		}
		known[indentWidth(line)] = indentOf(found[i])
		actual[line] = found[i]
		reindented = reindented || indentOf(line) != indentOf(found[i])
	}
	if !known.nestAlike() {
		return nil, false, false
	}
	model := styleOf(slices.Concat(oldLines, newLines), style{step: tabWidth})
	convert := known.converter(model, styleOf(found, styleOf(file, model)))

	head, tail := commonEnds(oldLines, newLines)
	out = slices.Clone(found[:head])
	for _, line := range newLines[head : len(newLines)-tail] {
		quoted, unchanged := actual[line]
		switch {
		case unchanged:
			line = quoted
		case reindented && isBlank(line):
			line = ""
		case reindented:
			indent, ok := convert(indentWidth(line))
			if !ok {
				return nil, false, false
			}
			line = indent + line[len(indentOf(line)):]
		}
		out = append(out, line)
	}
	return append(out, found[len(found)-tail:]...), reindented, true
}

// levels maps each width of indentation that the model used in old to the file's indentation there.
type levels map[int]string

// nestAlike reports whether the file's indentation grows wherever the model's does.
func (l levels) nestAlike() bool {
	deepest := -1
	for _, w := range slices.Sorted(maps.Keys(l)) {
		if indentWidth(l[w]) <= deepest {
			return false
		}
		deepest = indentWidth(l[w])
	}
	return true
}

// converter returns a function that gives the file's indentation for a width that the model used. For a width
// that is not in l, it shifts or scales, but only by a rule that also explains every entry of l.
func (l levels) converter(model, file style) func(w int) (indent string, ok bool) {
	base := slices.Min(slices.Collect(maps.Keys(l)))
	shifted := func(w int) int { return indentWidth(l[base]) + w - base }
	scaled := func(w int) int { return indentWidth(l[base]) + (w-base)/model.step*file.step + (w-base)%model.step }
	rules := []func(int) int{scaled, shifted}
	if model.tabs == file.tabs {
		slices.Reverse(rules)
	}
	for w, indent := range l {
		rules = slices.DeleteFunc(rules, func(rule func(int) int) bool { return rule(w) != indentWidth(indent) })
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

// style says whether a text is indented with tabs, and by how many columns for each level.
type style struct {
	tabs bool
	step int
}

// styleOf returns the style of lines. fallback supplies whatever the lines do not show.
func styleOf(lines []string, fallback style) style {
	var tabs, spaces int
	// steps counts how often the indentation changes by each width from 2 to 8 columns.
	var steps [9]int
	previous := -1
	for _, line := range lines {
		if isBlank(line) {
			continue
		}
		if line[0] == '\t' {
			tabs++
		} else if strings.HasPrefix(line, "  ") {
			// A single space is not counted, because it only aligns a comment.
			spaces++
		}
		w := indentWidth(line)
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

// indentWidth returns the columns by which line is indented.
func indentWidth(line string) int {
	indent := indentOf(line)
	return len(indent) + (tabWidth-1)*strings.Count(indent, "\t")
}
