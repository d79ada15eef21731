package board

import "testing"

func TestAllows(t *testing.T) {
	for _, c := range []struct {
		pattern, file string
		want          bool
	}{
		{"README.md", "README.md", true},
		{"README.md", "docs/README.md", false},
		{"src", "src/a/b.go", true},
		{"src", "src2/b.go", false},
		{"src/", "src/a/b.go", true},
		{"./src/**", "src/.env", true},
		{"src/**", "./src/a", true},
		{"src/*", "src/a/b.go", false},
		{"cmd/*/", "cmd/bob/x/main.go", true},
		{"cmd/*/", "cmd/main.go", false},
		{"*.go", "a/b.go", false},
		{"**/*.{go,md}", "a/b.md", true},
		{"app/[id]", "app/[id]/page.tsx", true},
		{`app/\[id\]/*.tsx`, "app/[id]/page.tsx", true},
		{".", "a/b", true},
		{"", "a", false},
		{"src", "src/../secret", false},
		{"**", "../a", false},
		{"**", "/etc/passwd", false},
		{"**", "..a", true},
	} {
		if got := (Sprint{Paths: []string{"other", c.pattern}}).Allows(c.file); got != c.want {
			t.Errorf("%q allows %q: got %v", c.pattern, c.file, got)
		}
	}
}
