package agent

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestQuotedTextCannotCloseItsFence(t *testing.T) {
	for backticks := range 40 {
		content := "a\n" + strings.Repeat("`", backticks) + "\nb"
		quoted := Quote(content + "\n")
		fence, _, _ := strings.Cut(quoted, "\n")
		if quoted != fence+"\n"+content+"\n"+fence || len(fence) < 3 || strings.Contains(content, fence) {
			t.Errorf("got %q", quoted)
		}
	}
}

func TestOnlyAScriptOfSeveralLinesIsFenced(t *testing.T) {
	prompts := LoadPrompts(fstest.MapFS{"run.md": {Data: []byte("Run:{{script .}}\n")}})
	for script, want := range map[string]string{
		"make\n":            "Run: make",
		"make\nmake test\n": "Run:\n```\nset -e\nmake\nmake test\n```",
	} {
		if got := prompts.Render("run.md", script); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
