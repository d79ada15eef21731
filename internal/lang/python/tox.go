package python

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/lang/spec"
)

const toxBase = "testenv"

// readTox returns tox's settings as sections of tox.ini, wherever they are written, and the name of that file.
func readTox(p spec.Project) (config ini, source string) {
	if p.Has("tox.ini") {
		return parseINI(p.Read("tox.ini")), "tox.ini"
	}
	settings, source := readTOML(p, "pyproject.toml").get("tool", "tox"), "pyproject.toml"
	if p.Has("tox.toml") {
		settings, source = readTOML(p, "tox.toml"), "tox.toml"
	}
	if !settings.exists() {
		return parseINI(p.Read("setup.cfg")), "setup.cfg"
	}
	config = parseINI(settings.get("legacy_tox_ini").text())
	environments := map[string]table{toxBase: settings.get("env_run_base")}
	for _, name := range settings.get("env").keys() {
		environments[toxBase+":"+name] = settings.get("env", name)
	}
	for section, environment := range environments {
		if !environment.exists() {
			continue
		}
		config[section] = map[string][]string{}
		for _, key := range environment.keys() {
			config[section][key] = environment.get(key).texts()
		}
		for _, command := range environment.get("commands").items() {
			var words []string
			for _, item := range command.items() {
				for _, word := range append(item.texts(), item.get("default").texts()...) {
					words = append(words, text.ShellQuote(word))
				}
			}
			config[section]["commands"] = append(config[section]["commands"], strings.Join(words, " "))
		}
	}
	return config, source
}

var (
	toxReference = regexp.MustCompile(`^\{\[([^\]]+)\](\w+)\}$`)
	toxCondition = regexp.MustCompile(`^([\w!{},. -]+):\s+(.*)`)
	toxDefault   = regexp.MustCompile(`\{(?:posargs|env:\w+):([^{}]*)\}|\{posargs\}|\[\]`)
	toxTop       = regexp.MustCompile(`\{(?:toxinidir|tox_root)\}`)
	toxPython    = regexp.MustCompile(`\{env_?python\}`)
	toxBin       = regexp.MustCompile(`\{env_?bin_?dir\}/`)
	toxOther     = regexp.MustCompile(`\{[^{}]*\}`)
)

// values returns the lines of a key for an environment with one factor. A line that needs any other factor is left out.
func (c ini) values(section, key, factor string) (lines []string) {
	written, isSet := c[section][key]
	if !isSet {
		written = c[toxBase][key]
	}
	for _, line := range written {
		expanded := []string{line}
		if match := toxReference.FindStringSubmatch(line); match != nil {
			expanded = c[match[1]][match[2]]
		}
		for _, line := range expanded {
			if match := toxCondition.FindStringSubmatch(line); match != nil {
				if !hasFactor(match[1], factor) {
					continue
				}
				line = match[2]
			}
			line = toxTop.ReplaceAllString(toxDefault.ReplaceAllString(line, "$1"), ".")
			lines = append(lines, toxBin.ReplaceAllString(toxPython.ReplaceAllString(line, "python"), ""))
		}
	}
	return lines
}

func hasFactor(condition, factor string) bool {
	return slices.ContainsFunc(strings.Split(condition, ","), func(alternative string) bool {
		return !slices.ContainsFunc(strings.Split(strings.TrimSpace(alternative), "-"), func(part string) bool {
			name, negated := strings.CutPrefix(part, "!")
			return (name == factor) == negated
		})
	})
}

// deps returns an environment's dependencies as arguments of pip, without those that are addresses or need substitution.
func (c ini) deps(section, factor string) (args []string) {
	for _, line := range c.values(section, "deps", factor) {
		match := includedFile.FindStringSubmatch(line)
		switch {
		case strings.Contains(line, "{") || strings.Contains(line, "://"):
		case match != nil:
			args = append(args, "-r", strings.TrimPrefix(match[1], "./"))
		case packageName(line) != "":
			args = append(args, line)
		}
	}
	return args
}

// names returns the items of a list that may be written on one line, with commas.
func (c ini) names(section, key string) []string {
	return strings.FieldsFunc(strings.Join(c.values(section, key, ""), ","), func(r rune) bool { return r == ',' || r == ' ' })
}

// toxScripts returns the commands of tox's environments. tox itself is not run, because it installs packages when it starts.
func toxScripts(p spec.Project) (scripts []spec.Script) {
	config, source := readTox(p)
	add := func(name, section, factor string) {
		if strings.EqualFold(strings.Join(config.values(section, "ignore_outcome", factor), ""), "true") {
			return
		}
		// A command that starts with a dash may fail.
		lines := slices.DeleteFunc(config.values(section, "commands", factor), func(line string) bool { return strings.HasPrefix(line, "-") })
		dirs := append(config.values(section, "changedir", factor), config.values(section, "change_dir", factor)...)
		scripts = append(scripts, spec.Script{
			Source: source, Name: name, Dir: strings.Join(dirs, ""), Packages: config.deps(section, factor),
			Text: toxOther.ReplaceAllLiteralString(strings.Join(lines, "\n"), "${TOX_SUBSTITUTION}"),
		})
	}
	add("test", toxBase, "")
	for _, line := range config[toxBase]["commands"] {
		if match := toxCondition.FindStringSubmatch(line); match != nil {
			add(match[1], toxBase, match[1])
		}
	}
	for _, section := range slices.Sorted(maps.Keys(config)) {
		if name, found := strings.CutPrefix(section, toxBase+":"); found && config[section]["commands"] != nil {
			add(name, section, name)
		}
	}
	return scripts
}
