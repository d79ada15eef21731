package project

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"bob/internal/config/yamlfile"
)

// section is one field as it is written.
type section struct {
	// comment explains the field, and example is shown as a comment if the project does not set it.
	comment, example string
	// yaml is empty if the project does not set the field.
	yaml string
}

// blankTest is written as a field and not as a comment, because a file of comments alone is refused as empty.
const blankTest = "test:"

func (p Project) sections() []section {
	return []section{
		{
			"Readies a clean checkout, which has no ignored or uncommitted file. It is the only step with network.",
			"setup: make install", scalarField("setup", p.Setup, p.off.setup),
		},
		{"The full suite. A test that passes today must go on passing.", blankTest, scalarField("test", p.Test, false)},
		{
			"The JUnit XML that test writes. Without it, most runners give bob only their exit code.",
			"test_report: report.xml", scalarField("test_report", p.TestReport, false),
		},
		{
			"Rewrites code in the project's style. It is applied to a sprint's own files before the gates.",
			"format: make format", scalarField("format", p.Format, p.off.format),
		},
		{
			"Linters and type checks. Each must exit with 0 if it did so before the work.",
			"checks:\n  lint: make lint", mapField("checks", p.Checks, func(c Check) string { return entry(c.Name, c.Run) }),
		},
		{"Variables for every command. The values are literal, and no place for a secret.", "env:\n  APP_ENV: test", p.envField()},
		{
			"Servers that the tests need, on the sandbox's own loopback: postgres, redis, or any by its start and ready commands.",
			"services:\n  db: postgres", mapField("services", p.Services, Service.entry),
		},
		{"Lets a run start although the suite's result on the base suggests a faulty environment.", "", p.acceptBaselineField()},
	}
}

// YAML returns the fields that the project sets, as a board has them. [Read] gives the same settings back.
func (p Project) YAML() string {
	var b strings.Builder
	for _, s := range p.sections() {
		b.WriteString(s.yaml)
	}
	return b.String()
}

// File returns the text of a commented project file, whose heading ends with the remarks. [Parse] gives the same settings back.
func (p Project) File(remarks ...string) string {
	var b strings.Builder
	b.WriteString(yamlfile.Comment("How this project is built and tested. Every bob command reads this file, committed or not. " +
		"Commands start at the top of the repository. `bob doctor project` tries them, and bob's docs/project.md has every field."))
	for _, remark := range remarks {
		b.WriteString(yamlfile.Comment("-", remark))
	}
	for _, s := range p.sections() {
		switch {
		case s.yaml != "":
			b.WriteString("\n" + yamlfile.Comment(s.comment) + s.yaml)
		case s.example == blankTest:
			b.WriteString("\n" + yamlfile.Comment(s.comment) + blankTest + "\n")
		case s.example != "":
			b.WriteString("\n" + yamlfile.Comment(s.comment) + "# " + strings.ReplaceAll(s.example, "\n", "\n# ") + "\n")
		}
	}
	return b.String()
}

func scalarField(name, value string, off bool) string {
	if value == "" && !off {
		return ""
	}
	return name + ": " + yamlfile.Scalar("", strings.TrimSpace(value)) + "\n"
}

// mapField returns a section with one entry for each item. An empty list that is not nil switches the section off.
func mapField[T any](name string, items []T, entry func(T) string) string {
	if items == nil {
		return ""
	}
	if len(items) == 0 {
		return name + ": {}\n"
	}
	yaml := name + ":\n"
	for _, item := range items {
		yaml += entry(item)
	}
	return yaml
}

func entry(name, value string) string {
	return "  " + key(name) + ": " + yamlfile.Scalar("  ", value) + "\n"
}

// key returns a name as the key of a map, which must be on one line.
func key(name string) string {
	if entryName.MatchString(name) && yamlfile.Scalar("", name) == name {
		return name
	}
	return strconv.Quote(name)
}

func (s Service) entry() string {
	if s.Kind != "" {
		return entry(s.Name, string(s.Kind))
	}
	const indent = "    "
	return "  " + key(s.Name) + ":\n" +
		indent + "start: " + yamlfile.Scalar(indent, s.Start) + "\n" +
		indent + "ready: " + yamlfile.Scalar(indent, s.Ready) + "\n"
}

func (p Project) envField() string {
	if p.Env == nil {
		return ""
	}
	names := slices.AppendSeq([]string{}, maps.Keys(p.Env))
	slices.Sort(names)
	return mapField("env", names, func(name string) string { return entry(name, p.Env[name]) })
}

func (p Project) acceptBaselineField() string {
	if !p.AcceptBaseline && !p.off.acceptBaseline {
		return ""
	}
	return "accept_baseline: " + strconv.FormatBool(p.AcceptBaseline) + "\n"
}
