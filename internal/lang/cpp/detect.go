package cpp

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/lang/spec"
)

// buildFolder is not the usual "build", which may contain the user's own configuration, or tracked files.
const buildFolder = "bob-build"

const reportFile = "bob-ctest.xml"

var (
	comment      = regexp.MustCompile(`(?m)^\s*#.*`)
	declaresTop  = regexp.MustCompile(`(?im)^\s*project\s*\(`)
	enablesTests = regexp.MustCompile(`(?i)\benable_testing\s*\(|\binclude\s*\(\s*CTest\s*\)`)
	option       = regexp.MustCompile(`(?i)\b(?:cmake_dependent_)?option\s*\(\s*(\w+)\s+"(?:\\.|[^"\\])*"\s*([^\s)]*)`)
	testOption   = regexp.MustCompile(`(?i)(?:^|_)(?:build|enable|with|unit)?_?test(?:s|ing)?$`)
	// unwantedOption matches options that need further tools or hardware, that only slow the tests, or that switch something off.
	unwantedOption = regexp.MustCompile(`(?i)valgrind|sanitiz|[atm]san|ubsan|cover|fuzz|bench|perf|doc|tidy|stack|cuda|gpu|mpi|` +
		`install|shared|static|system|module|integration|network|long|slow|disable|skip|without|(?:^|_)no_`)
)

func detect(p spec.Project) (spec.Commands, bool) {
	if !declaresTop.MatchString(p.Read("CMakeLists.txt")) {
		return spec.Commands{}, false
	}
	// Only a folder in which tests are enabled can run them, so the search starts with the top one.
	own, testDir := "", ""
	for _, name := range cmakeFiles(p) {
		content := comment.ReplaceAllString(p.Read(name), "")
		own += content + "\n"
		if testDir == "" && enablesTests.MatchString(content) {
			testDir = buildFolder
			if path.Base(name) == "CMakeLists.txt" && plainPath.MatchString(name) {
				testDir = path.Join(buildFolder, path.Dir(name))
			}
		}
	}
	if testDir == "" {
		return spec.Commands{Name: "CMake", Note: "CTest has no tests to run, because nothing calls enable_testing()."}, true
	}
	configure := strings.Join(append([]string{"cmake -B " + buildFolder}, options(own, ciText(p))...), " ")
	// CMake runs again before the build, since a project that lists its sources by a glob would not see a new file.
	build := configure + " && cmake --build " + buildFolder + " -j 4 && ctest --test-dir " + testDir + " --output-on-failure"
	c := spec.Commands{
		Name:         "CTest",
		Test:         build + ` --output-junit "$PWD/` + reportFile + `"`,
		Report:       reportFile,
		IsSeparate:   func(string) bool { return false },
		ExamplePaths: `"src/**", "include/**", "tests/**", "CMakeLists.txt"`,
		ExampleCheck: build + " -R duration",
	}
	// Only setup has the network, for what the project downloads while it is configured.
	c.Setup = []string{configure}
	if strings.Contains(own, "FetchContent") || strings.Contains(own, "CPMAddPackage") {
		c.Setup[0] += " -DFETCHCONTENT_UPDATES_DISCONNECTED=ON"
	}
	if strings.Contains(own, "ExternalProject_Add") {
		c.Setup = append(c.Setup, "cmake --build "+buildFolder+" -j 4 || true")
	}
	return c, true
}

var plainPath = regexp.MustCompile(`^[\w./-]+$`)

// cmakeFiles returns the CMake files at the top and one folder below it, in that order.
// Deeper ones are mostly those of copied libraries.
func cmakeFiles(p spec.Project) (names []string) {
	for _, pattern := range []string{"CMakeLists.txt", "*/CMakeLists.txt", "cmake/*.cmake"} {
		found, _ := fs.Glob(p.FS, pattern) // The patterns are valid.
		names = append(names, found...)
	}
	return names
}

// ciText returns the project's CI files. Options are often in a matrix or a variable there, and not in a command.
func ciText(p spec.Project) string {
	names, _ := fs.Glob(p.FS, ".github/workflows/*.y*ml") // The pattern is valid.
	var all strings.Builder
	for _, name := range append(names, ".gitlab-ci.yml", ".travis.yml", ".circleci/config.yml") {
		all.WriteString(p.Read(name))
	}
	return all.String()
}

// options returns the flags that switch on the tests, and the parts of the project that its CI always switches on.
func options(cmake, ci string) (flags []string) {
	for _, m := range option.FindAllStringSubmatch(cmake, -1) {
		name, initial := m[1], strings.ToUpper(m[2])
		settings := regexp.MustCompile(`-D ?`+name+`(?::BOOL)?=(\S*)`).FindAllStringSubmatch(ci, -1)
		alwaysInCI := len(settings) > 0 && !slices.ContainsFunc(settings, func(m []string) bool { return !isOn(m[1]) })
		flag := "-D" + name + "=ON"
		wanted := (testOption.MatchString(name) || alwaysInCI) && !unwantedOption.MatchString(name)
		if wanted && !isOn(initial) && !slices.Contains(flags, flag) {
			flags = append(flags, flag)
		}
	}
	return flags
}

func isOn(value string) bool {
	return slices.Contains([]string{"ON", "TRUE", "YES", "1"}, strings.ToUpper(strings.Trim(value, `"',`)))
}
