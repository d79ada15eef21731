package lang

import (
	"regexp"
	"strings"
	"testing"
)

func TestSplitTests(t *testing.T) {
	// The tests are marked «like this».
	marked := regexp.MustCompile(`(?s)«(.*?)»`)
	for name, file := range map[string]string{
		"a module":        "fn a() {}\n«\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn t() { \"}\"; }\n}\n»",
		"in the middle":   "fn a() {} // a's\n«\n/// Doc.\n\n// Why.\n#[ignore]\n#[tokio::test]\nasync fn t() {} // t's\n»\n/// B.\nfn b() {}\n",
		"with semicolons": "//! Crate.\n«\n#[cfg(test)]\nuse a::{b, c};\n\n#[cfg(test)]\nconst A: T = T { a: 1 };\n\n#[cfg(test)]\nmod tests;\n»",
		"conditions":      "#[cfg(not(test))]\nfn a() {}\n#[cfg(any(test, unix))]\nfn b() {}\n«\n#[cfg(all(not(miri), test))]\nmod t {}\n»",
		"a file of tests": "#![cfg(test)]\n«\nfn helper() {}\n»",
		"not at the top":  "impl A {\n  #[cfg(test)]\n  fn peek() {}\n}\n",
		"macros":          "#[cfg(test)]\n#[macro_use]\nmod m;\nmod user;\n",
		"only mentioned":  "// #[test]\nconst A: &str = \"#[cfg(test)]\";",
	} {
		for _, file := range []string{file, byteOrderMark + strings.ReplaceAll(file, "\n", "\r\n")} {
			want := ""
			for _, m := range marked.FindAllStringSubmatch(file, -1) {
				want += m[1]
			}
			content := marked.ReplaceAllString(file, "$1")
			if code, tests := SplitTests("a.rs", content); code != marked.ReplaceAllString(file, "") || tests != want {
				t.Errorf("%s: got %q and %q", name, code, tests)
			}
			if code, tests := SplitTests("a.py", content); code != content || tests != "" {
				t.Errorf("%s, as Python: got %q and %q", name, code, tests)
			}
		}
	}
}

func TestTestsJoinTheCodeOfAnotherVersion(t *testing.T) {
	code, _ := SplitTests("a.rs", "fn old() {} // no newline")
	_, tests := SplitTests("a.rs", byteOrderMark+"#[test] fn t() {}\nfn new() {}\n")
	if got, want := code+tests, "fn old() {} // no newline\n#[test] fn t() {}\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
