package python

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"bob/internal/lang/spec"
)

// table is a value in a TOML file, where a list of dependencies has several shapes. A missing value is empty.
type table struct{ value any }

// readTOML returns a file's content. A file that is not TOML is empty, and is for the installer to report.
func readTOML(p spec.Project, name string) table {
	var content map[string]any
	if _, err := toml.Decode(p.Read(name), &content); err != nil {
		return table{}
	}
	return table{content}
}

func (t table) exists() bool { return t.value != nil }

func (t table) get(keys ...string) table {
	for _, key := range keys {
		fields, _ := t.value.(map[string]any)
		t = table{fields[key]}
	}
	return t
}

func (t table) keys() []string {
	fields, _ := t.value.(map[string]any)
	return slices.Sorted(maps.Keys(fields))
}

func (t table) items() (items []table) {
	values, _ := t.value.([]any)
	for _, value := range values {
		items = append(items, table{value})
	}
	return items
}

func (t table) text() string {
	s, _ := t.value.(string)
	return s
}

// texts returns the strings of a list, or a single string.
func (t table) texts() (texts []string) {
	for _, item := range append(t.items(), t) {
		if item.text() != "" {
			texts = append(texts, item.text())
		}
	}
	return texts
}

// ini has the lines of each key of each section of an INI file.
type ini map[string]map[string][]string

var (
	iniSection = regexp.MustCompile(`^\[(.+)\]\s*$`)
	iniKey     = regexp.MustCompile(`^([\w.-]+)\s*[=:]\s*(.*)`)
	iniComment = regexp.MustCompile(`(?:^|\s)#.*|^\s*;.*`)
)

func parseINI(content string) ini {
	sections := ini{"": {}}
	section, key := "", ""
	for line := range strings.SplitSeq(strings.ReplaceAll(content, "\\\n", " "), "\n") {
		line = iniComment.ReplaceAllString(line, "")
		if match := iniSection.FindStringSubmatch(line); match != nil {
			section, key = match[1], ""
			sections[section] = map[string][]string{}
			continue
		}
		if match := iniKey.FindStringSubmatch(line); match != nil {
			key, line = match[1], match[2]
			sections[section][key] = nil
		}
		if line = strings.TrimSpace(line); line != "" {
			sections[section][key] = append(sections[section][key], line)
		}
	}
	return sections
}

var (
	requirementName = regexp.MustCompile(`^[A-Za-z][\w.-]*`)
	nameSeparator   = regexp.MustCompile(`[_.-]+`)
	includedFile    = regexp.MustCompile(`^(?:-r|--requirement)[ =]*(\S+)`)
)

// packageName returns the normalised name of the package that a requirement names, or "".
func packageName(requirement string) string {
	return nameSeparator.ReplaceAllString(strings.ToLower(requirementName.FindString(strings.TrimSpace(requirement))), "-")
}

// requirementsIn returns the lines of a requirements file, and of those that it includes.
func requirementsIn(p spec.Project, name string, seen map[string]bool) (requirements []string) {
	if seen[name] {
		return nil
	}
	seen[name] = true
	for line := range strings.Lines(p.Read(name)) {
		line = strings.Trim(iniComment.ReplaceAllString(line, ""), " \t\n\\")
		if match := includedFile.FindStringSubmatch(line); match != nil {
			requirements = append(requirements, requirementsIn(p, path.Join(path.Dir(name), match[1]), seen)...)
		} else if packageName(line) != "" {
			requirements = append(requirements, line)
		}
	}
	return requirements
}

// groupRequirements returns the requirements of a dependency group, and of those that it includes.
func groupRequirements(groups table, name string, seen map[string]bool) []string {
	if seen[name] {
		return nil
	}
	seen[name] = true
	requirements := groups.get(name).texts()
	for _, item := range groups.get(name).items() {
		requirements = append(requirements, groupRequirements(groups, item.get("include-group").text(), seen)...)
	}
	return requirements
}

// setupExtras matches the start of an entry of extras_require in setup.py.
var setupExtras = regexp.MustCompile(`["']?\b(dev|develop|tests?|testing)["']?\s*[:=]\s*[\[\w(]`)

// extrasOf returns the requirements of each extra of a project. Those of setup.py are not known, only their names.
func extrasOf(p spec.Project, manifest table) map[string][]string {
	extras := map[string][]string{}
	if _, rest, found := strings.Cut(p.Read("setup.py"), "extras_require"); found {
		for _, match := range setupExtras.FindAllStringSubmatch(rest, -1) {
			extras[match[1]] = nil
		}
	}
	maps.Copy(extras, parseINI(p.Read("setup.cfg"))["options.extras_require"])
	for _, t := range []table{
		manifest.get("project", "optional-dependencies"),
		manifest.get("tool", "poetry", "extras"),
		manifest.get("tool", "setuptools", "dynamic", "optional-dependencies"),
	} {
		for _, name := range t.keys() {
			extras[name] = t.get(name).texts()
		}
	}
	return extras
}
