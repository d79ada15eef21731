// Package cpp describes C and C++, and CMake with CTest. Start reading at [Language].
package cpp

import (
	"regexp"
	"strings"

	"bob/internal/lang/spec"
)

// Language is C and C++.
var Language = spec.Language{
	Name:       "C and C++",
	Extensions: []string{".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"},
	Tests:      []string{"**/{test,tests,test_*,*_unittest,*Test,*Tests}.{c,cc,cpp,cxx}"},
	Manifests:  []string{"**/{CMakeLists,conanfile,meson_options}.txt"},
	RunnerConfigs: []spec.RunnerConfig{
		{Glob: "**/CTestCustom.cmake"},
		{Glob: "**/CMakeLists.txt", Part: func(s string) string { return strings.Join(verdictProperty.FindAllString(s, -1), "\n") }},
	},
	Artifacts: []string{buildFolder + "/", "CMakeFiles/"},

	TestsArePrograms: true,
	TestHeading:      `(?:TEST(?:_[FP]|_CASE)?|BOOST_AUTO_TEST_CASE)\(`,

	Toolchain: spec.Toolchain{
		Variables: []string{
			`CC|CXX|AR|(C|CXX|CPP|LD)FLAGS|PKG_CONFIG_PATH|LIBRARY_PATH|MACOSX_DEPLOYMENT_TARGET`,
			`CMAKE_(GENERATOR|PREFIX_PATH|BUILD_TYPE)`,
		},
		Roots:        []spec.Root{{Variable: "DEVELOPER_DIR"}, {Variable: "SDKROOT"}},
		InstallMarks: []string{"share/cmake-*/Modules"},
	},
	VersionCommands: []string{"gcc --version", "cmake --version"},

	Runners: []spec.Runner{ctest},
}

// verdictProperty matches the properties with which CTest takes a failing test for a passing one.
var verdictProperty = regexp.MustCompile(`\b(?:WILL_FAIL|PASS_REGULAR_EXPRESSION)\b.*`)

// ctest also has the patterns for what the compilers, the linkers and CMake print.
var ctest = spec.Runner{
	Detect: detect,
	// A package of another language may use CMake for its native part.
	DetectOrder:  1,
	ProjectFiles: []string{"CMakeLists.txt"},

	// GoogleTest's tests are named Suite.Test.
	TestName:    `^[A-Z]\w*\.([A-Z]\w*)$`,
	FailureMark: `\*\*\*(?:Failed|Exception|Timeout)`,
	RanTests: spec.Summaries(
		spec.Summary{Pattern: `\d+% tests passed(?:, \d+ tests failed)? out of \d+`, Ran: someTestEnded},
		spec.Summary{Pattern: `No tests were found!!!`},
	),
	BuildFailures: []string{
		`^\S+\.(?:[ch]|cc|hh|[ch]pp|[ch]xx):\d+(?::\d+)?: (?:fatal )?error: `,
		`^collect2: error: |: error: linker command failed|^CMake Error\b|^ninja: build stopped`,
	},

	Assertions: []string{`Assertion .* failed|:\d+: Failure$|:\d+:\w+:FAIL\b|:\d+: (?:FAILED:|ERROR: (?:CHECK|REQUIRE))`},
	Crashes:    []string{`ERROR: AddressSanitizer|^terminate called after throwing`},
}

var testEnded = regexp.MustCompile(`Test +#\d+: .*(?:  Passed|\*\*\*(?:Failed|Exception|Timeout)|Subprocess aborted)`)

// someTestEnded allows for CTest counting a skipped test as a passed one.
func someTestEnded(_ []string, output string) bool {
	return testEnded.MatchString(output) || !strings.Contains(output, "The following tests did not run")
}
