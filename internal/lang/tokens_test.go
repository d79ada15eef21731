package lang

import (
	"regexp"
	"slices"
	"testing"
)

// sameTokens reports whether two versions of a file have the same tokens. «old|new» marks where they differ.
func sameTokens(path, versions string) bool {
	difference := regexp.MustCompile(`(?s)«(.*?)\|(.*?)»`)
	return slices.Equal(Tokens(path, difference.ReplaceAllString(versions, "$1")), Tokens(path, difference.ReplaceAllString(versions, "$2")))
}

func TestTokensShowEveryChangeOfCode(t *testing.T) {
	for _, c := range []struct{ path, versions string }{
		{"a.js", `const ok = /https?:\/\//.test(url) && «a|b»`},
		{"a.js", `if (on) /https?:\/\//.test(url) && «a|b»()`},
		{"a.js", `x = y + /[//]/.source + «1|2»`},
		{"a.js", "export default /[/*]/\nf(«1|2») /* why */"},
		{"a.js", "x = /a« |  »b/"},
		{"a.js", "x = `${a ? `//` : ''}` + «1|2»"},
		{"a.js", "x = `\\`//` + «1|2»"},
		{"a.js", "#!/usr/bin/env «node|bun»\n"},
		{"a.jsx", "<a>https://example.com/{«a|b»}\n</a>"},
		{"a.jsx", "<p>src/* is {«a|b»}</p> /* why */"},
		{"a.js", "x = 1 /* never closed\nf(«1|2»)"},
		{"a.rs", `let s = r#"a"//"#; f(«1|2»);`},
		{"a.rs", `let s = r"\"; let u = "//"; f(«1|2»);`},
		{"a.rs", `fn f<'a>(x: &'a u8) { g('"', "//", «1|2») }`},
		{"a.go", "//go:build «linux|darwin»\npackage p"},
		{"a.go", "package p\n// #define N «1|2»\nimport \"C\""},
		{"a.go", `x := "a« |  »b"`},
		{"a.py", "run(\n    \"\"\"select «1|2»\"\"\"\n)"},
		{"a.py", "\"\"\"«a|b»\"\"\".join(x)"},
		{"a.py", `x = f"{a["#"]}" + «a|b»`},
		{"a.py", "if a:\n    b()\n«    |»c()"},
		{"A.java", "s = \"\"\"\n  a \" // «1|2»\n  \"\"\";"},
		{"A.java", `// \u000a f(«1|2»);`},
		{"a.cs", "x = «1|2»;"},
	} {
		if sameTokens(c.path, c.versions) {
			t.Errorf("%s: the change in %q was missed", c.path, c.versions)
		}
	}
}

func TestTokensLeaveOutCommentsAndLayout(t *testing.T) {
	for _, c := range []struct{ path, versions string }{
		{"a.js", `x = /https?:\/\//.test(url) // «a|b»`},
		{"a.js", "x = (a) / b // «a|b»\ny = i++ / 2 /* «a|b» */"},
		{"a.ts", "let a: Array<string> // «a|b»"},
		{"a.go", "«\uFEFF|»package p\n// «A|B».\nfunc f() {«|\n\t»g() }"},
		{"a.rs", "/* a /* b */ «c|d» */ fn f() {}"},
		{"a.py", "def f():«\n|\r\n»    r'''«A|B».'''\n«|\n»    return 1  # «a|b»"},
		{"A.java", "/** «A|B». */ class A { char c = '\"'; } // «a|b»"},
		{"a.cs", "x =« |\n»1;"},
	} {
		if !sameTokens(c.path, c.versions) {
			t.Errorf("%s: the change in %q counts as one of code", c.path, c.versions)
		}
	}
}
