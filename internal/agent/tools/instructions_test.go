package tools

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"bob/internal/workspace/git"
)

// memoryCommit has the content of each file. A content that starts with "-> " is a link.
type memoryCommit map[string]string

func (c memoryCommit) Files(context.Context, string) (files []git.File, _ error) {
	for name, content := range c {
		f := git.File{Path: name, Mode: git.Plain}
		if strings.HasPrefix(content, "-> ") {
			f.Mode = git.Link
		}
		files = append(files, f)
	}
	return files, nil
}

func (c memoryCommit) Read(_ context.Context, f git.File) (string, error) {
	return strings.TrimPrefix(c[f.Path], "-> "), nil
}

func TestInstructionsOfTheFoldersInScope(t *testing.T) {
	commit := memoryCommit{
		"AGENTS.md": "top", "CLAUDE.md": "unwanted",
		"api/CLAUDE.md": "See @../docs/style.md", "docs/style.md": "imported",
		"api/new/AGENTS.md": "-> ../../docs/linked.md", "docs/linked.md": "linked",
		"api/vendor/x/AGENTS.md": "unwanted", "api/out/AGENTS.md": "-> /etc/passwd", "api/loop/AGENTS.md": "-> AGENTS.md",
		"web/AGENTS.md": "unwanted", "planned/AGENTS.md": "planned",
		".agents/skills/migrate/SKILL.md": "---\nname: migrate\ndescription: >\n  Use when: a table\n  changes.\n---\nunwanted",
		".claude/skills/migrate/SKILL.md": "---\ndescription: unwanted\n---\n",
	}
	scope := InstructionScope{
		User: "mine", Paths: []string{"planned/later/**"}, Touches: func(name string) bool { return strings.HasPrefix(name, "api/") },
	}
	got, err := Instructions(t.Context(), commit, scope, 100_000)
	if err != nil || strings.Contains(got, "unwanted") {
		t.Fatalf("got %s, %v", got, err)
	}
	rest := got
	for _, want := range []string{
		"mine", "top", "api/CLAUDE.md", "imported", "planned\n", "linked", "migrate (.agents/skills/migrate/SKILL.md): Use when: a table changes.",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order in %s", want, got)
		}
	}
}

func TestInstructionsAreBounded(t *testing.T) {
	commit := memoryCommit{"AGENTS.md": strings.Repeat("long ", 50_000), "a/AGENTS.md": "short"}
	for i := range 200 {
		commit[fmt.Sprintf("p%03d/AGENTS.md", i)] = strings.Repeat("more ", 2000)
		commit[fmt.Sprintf(".claude/skills/s%03d/SKILL.md", i)] = "---\ndescription: " + strings.Repeat("use ", 500)
	}
	const promptBytes = 48_000
	got, _ := Instructions(t.Context(), commit, InstructionScope{Touches: func(string) bool { return true }}, promptBytes)
	if len(got) > promptBytes/3 || !strings.Contains(got, "short") || !strings.Contains(got, "read: p006/AGENTS.md") {
		t.Errorf("got %d bytes: %s", len(got), got)
	}
}
