package cpp

import (
	"strings"
	"testing"

	"bob/internal/lang/spec/spectest"
)

func TestOptions(t *testing.T) {
	const cmake = `option(X_BUILD_TESTS "Build the \"tests\"" ${X_IS_TOP})
option(BUILD_TESTING "" ON)
option(X_DISABLE_TESTS "" OFF)
option(X_CUDA_TESTS "" OFF)
option(X_LATEST "" OFF)
option(X_UTILS "")
option(X_SOMETIMES "" OFF)
option(X_VALGRIND "" OFF)`
	const ci = `FLAGS="-DX_UTILS=ON -DX_VALGRIND=ON -DX_SOMETIMES=ON" cmake -DX_SOMETIMES=OFF -DX_UTILS=ON"`
	if got := strings.Join(options(cmake, ci), " "); got != "-DX_BUILD_TESTS=ON -DX_UTILS=ON" {
		t.Errorf("got %s", got)
	}
}

func TestDetect(t *testing.T) {
	test := func(dir string) string {
		return "test: cmake -B bob-build && cmake --build bob-build -j 4 && ctest --test-dir " + dir +
			` --output-on-failure --output-junit "$PWD/bob-ctest.xml"`
	}
	for want, files := range map[string]spectest.Files{
		test("bob-build"):       {"CMakeLists.txt": "project(x)\ninclude(CTest)", "tests/CMakeLists.txt": "enable_testing()"},
		test("bob-build/tests"): {"CMakeLists.txt": "project(x)", "tests/CMakeLists.txt": "enable_testing()"},
		"test: ":                {"CMakeLists.txt": "project(x)\n# enable_testing()"},
	} {
		got, _ := detect(spectest.Project(files))
		spectest.Expect(t, got, want)
	}
	if _, ok := detect(spectest.Project(spectest.Files{"CMakeLists.txt": "enable_testing()"})); ok {
		t.Error("a folder of a larger project was taken for a project")
	}
}
