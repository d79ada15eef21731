package lang

import (
	"strings"
	"testing"
)

// expectKind checks a predicate against two lists of paths, separated by spaces.
func expectKind(t *testing.T, is func(string) bool, yes, no string) {
	t.Helper()
	for name := range strings.FieldsSeq(yes) {
		if !is(name) {
			t.Errorf("%s: got false", name)
		}
	}
	for name := range strings.FieldsSeq(no) {
		if is(name) {
			t.Errorf("%s: got true", name)
		}
	}
}

func TestIsTest(t *testing.T) {
	expectKind(t, IsTest, `
		a_test.go pkg/testdata/in.txt test_a.py pkg/conftest.py tests.py a.test.ts src/__tests__/a.js spec/a.js src/tests.rs
		FooTest.java FooTests.kt FooIT.java src/test/java/Helper.java app/src/androidTest/java/Helper.java src/testFixtures/java/A.java
		Calc.Tests/CalcTests.cs Calc.Tests/Helper.cs src/Calc.UnitTests/Calc.UnitTests.csproj Calc.Test/data.json FooTests.cs FooTest.cs
		Tests/CalcTests/Helper.swift CalcTests/Helper.swift FooTest.php FooTest.scala FooTest.cpp foo_unittest.cc test_a.c
		a_spec.rb spec/support/helper.rb gems/a/spec/helper.rb t/basic.t test_a.sh a.snap golden/out.txt a.approved.txt`, `
		a.go Contest.cs Contests/Entry.cs Calc/Calc.cs Latest.java Contests.kt EXIT.java src/main/java/Testament.java latest.py
		src/ABTests/flag.ts SpeedTest.tsx spec/openapi.yaml golden/ratio.go`)
}

func TestIsProse(t *testing.T) {
	expectKind(t, IsProse, `README README.md docs/guide.rst notes.txt LICENSE.txt docs/requirements.md`, `
		a.go CMakeLists.txt src/CMakeLists.txt requirements.txt requirements-dev.txt dev-requirements.txt requirements/test.txt
		constraints.txt ci/constraints-3.12.txt conanfile.txt meson_options.txt runtime.txt vendor/modules.txt`)
}

func TestIsManifest(t *testing.T) {
	expectKind(t, IsManifest, `
		go.mod go.sum web/package.json yarn.lock Cargo.toml pom.xml pyproject.toml Gemfile.lock
		CMakeLists.txt dev-requirements.txt requirements/test.txt constraints.txt`, `a.go notes.txt Makefile`)
}

func TestIsCode(t *testing.T) {
	expectKind(t, IsCode, `a.go a.py a.vue A.java a.rb a.cs run.sh pkg/setup.py`,
		`a.d.ts a.pyi vite.config.ts setup.py .github/a.sh docs/conf.py examples/a.go a.json`)
}

func TestIsPaperwork(t *testing.T) {
	expectKind(t, IsStarterFile, `README.md go.mod go.sum .gitignore board.yaml requirements.txt`, `a.go src/data.json`)
}

func TestSourceIsKnownByExtensionOrName(t *testing.T) {
	expectKind(t, IsSource, "a.rb Rakefile gems/a/Rakefile", "Rakefile.md notes")
	expectKind(t, IsCode, "a.rb", "Rakefile")
}
