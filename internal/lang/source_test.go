package lang

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const byteOrderMark = "\uFEFF"

// maskOf returns the mask of a file, with the prefix that decoding took off blanked too.
func maskOf(path, content string) string {
	code := Of(path).Syntax.Scan(content)
	return strings.Repeat(" ", len(code.Prefix)) + code.Mask
}

func TestMask(t *testing.T) {
	// In the expected masks, · stands for a byte that was blanked.
	for _, c := range []struct{ path, content, want string }{
		{"a.go", "a := \"x\\\"//\" + `\\` + '\"' // c\r\n/* a\nb */ c", "a := \"·····\" + `·` + '·' ····\r\n····\n···· c"},
		{"a.go", "\uFEFFx = \"é\"", `···x = "··"`},
		{"a.py", "a = b // 2 # it's\n'''x\n'y'\n''' + r'\\''", "a = b // 2 ······\n'''·\n···\n''' + r'··'"},
		{"a.py", `f"{a["k"]}{{" + "}"`, `f"··········" + "·"`},
		{"a.js", "a / b / c; f(/[/\"]/g); `x${`}` + \"`\"}y` + z", "a / b / c; f(/····/g); `··············` + z"},
		{"a.jsx", "<p>Don't {a} won't</p>\n'x'", "<p>Don't {a} won't</p>\n'·'"},
		{"a.rs", `fn f<'a>(x: &'a str) { '"'; '\''; r#"a"\"#; /* /* */ */ 1 }`, `fn f<'a>(x: &'a str) { '·'; '··'; r#"···"#; ··········· 1 }`},
		{"a.js", "if (a) /b/.c(<d e={f} />) / g / h\n}\n/i/.j", "if (a) /·/.c(<d e={f} />) / g / h\n}\n/·/.j"},
		{"A.java", "'\"' + \"\"\"\n a \" \\\"\"\" // b\n\"\"\" /* /* */ + c", "'·' + \"\"\"\n··············\n\"\"\" ········ + c"},
	} {
		if got, want := maskOf(c.path, c.content), strings.ReplaceAll(c.want, "·", " "); got != want {
			t.Errorf("%s:\n got %q\nwant %q", c.path, got, want)
		}
	}
}

func TestFunctions(t *testing.T) {
	for _, c := range []struct{ path, content, want string }{
		{"a.go", "package p\n// A.\nfunc A() {\n\tf := func() {\n\t}\n}\n//line x.go:90\nfunc (T) M[K any]() {}\nfunc asm()\n", "A:3-6 f:4-5 M:8-8"},
		{"a.go", "package p\nfunc A() {}\nfunc B() {\n\tif {\n", "A:2-2 B:3-4"},
		{"a.py", `@mark(
    1)
@other
async def a(x,
y):
    s = """
def not_one():
"""
# a comment
    def inner(): pass
    return s

class C:
    def m(self) -> dict[str, int]:
        return 1 + \
2
x = 1
`, "a:1-11 inner:10-10 m:14-16"},
		{"a.ts", `export async function a<T extends Map<K, V>>(x = f(1)): Promise<{ n: 1 }> {
  if (x) { g(function () {}) }
}
const b: Fn = (x): number =>
  x
    .length
const c = async x => { }, notOne = (1 + 2);
class K extends mix(A) {
  @Get({
  })
  static m(): { a: 1 } {
  }
  field = () => 1;
  onDone: () => void;
}
type F = () => void
exports.d = function named() {}
const o = { e: (x) => x, f() {} }
function g(done: () => void) {}
interface I {
  member: () => void
}
class L { typed: Fn = (x): x is { a: 1 } => true }
`, "a:1-3 b:4-6 c:7-7 m:9-12 field:13-13 d:17-17 e:18-18 f:18-18 g:19-19 typed:23-23"},
		{"a.test.js", `describe("math", () => {
  it('doesn\'t add', () => {
    /a/.test("a")
  })
  test.each([[1]])("case %i", n => {})
  test.skip(
    "late", async function () {})
  // it("gone", () => {})
})`, "doesn't add:2-4 case %i:5-5 late:6-7"},
		{"a.rs", `#![allow(x)]
/// Doc.
#[inline]
#[cfg(any(
  a))]
pub(crate) const fn a<'x>(v: [u8; 2], f: fn(u8)) -> char
where T: X {
    fn inner() {}
    '}'
}
trait T { fn none(); fn some() {} }
`, "a:3-10 inner:8-8 some:11-11"},
		{"a.rb", "def a\nend\n", ""},
	} {
		for _, content := range []string{c.content, byteOrderMark + strings.ReplaceAll(c.content, "\n", "\r\n")} {
			var got []string
			for _, f := range Functions(c.path, content) {
				got = append(got, fmt.Sprintf("%s:%d-%d", f.Name, f.Start, f.End))
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("%s: got %q, want %q", c.path, got, c.want)
			}
		}
	}
}

func TestBrokenFilesAreReadWithinTheirBounds(t *testing.T) {
	pieces := append(strings.Fields("( ) [ ] { } < > \" ' ` \"\"\" r#\" f\" ${ \\ / // /* */ /// # @a => = : ; , . a é "+
		"#[test] #[cfg(test)] #![cfg(test)] it( test.each f("),
		" ", "\n", "\r\n", byteOrderMark, "\xff", "package p\n", "func f", "def f", "fn f",
		"function f", "const f", "use ", "record f", "void f() {", "f = a ->")
	soup := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40)
	seeds := 3000
	if testing.Short() {
		seeds = 500
	}
	for seed := range seeds {
		content := strings.Join(soup.Example(seed), "")
		for _, path := range []string{"a.go", "a.py", "a.ts", "a.rs", "A.java"} {
			mask := maskOf(path, content)
			for i := range max(len(mask), len(content)) {
				if mask[i] != content[i] && (mask[i] != ' ' || content[i] == '\n') {
					t.Fatalf("%s: %q is masked as %q", path, content, mask)
				}
			}
			if joined := strings.Join(Tokens(path, content), ""); len(joined) > len(content)+1 {
				t.Fatalf("%s: %q has the tokens %q", path, content, joined)
			}
			start := 1
			for _, f := range Functions(path, content) {
				if f.Start < start || f.End < f.Start || f.End > strings.Count(content, "\n")+1 {
					t.Fatalf("%s: %q has %+v", path, content, f)
				}
				start = f.Start
			}
			code, tests := SplitTests(path, content)
			if len(strings.ReplaceAll(code+tests, "\n", "")) != len(strings.ReplaceAll(content, "\n", "")) {
				t.Fatalf("%s: %q is split into %q and %q", path, content, code, tests)
			}
		}
	}
}
