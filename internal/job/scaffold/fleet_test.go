package scaffold

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
)

// having is a machine with these variables and programs.
func having(names ...string) Options {
	has := func(name string) bool { return slices.Contains(names, name) }
	return Options{IsSet: has, OnPath: has}
}

func known(t *testing.T) presets {
	t.Helper()
	p, err := loadPresets()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func writeFleet(t *testing.T, o Options) *Fleet {
	t.Helper()
	f, err := WriteFleet(t.Context(), filepath.Join(t.TempDir(), "bob", "fleet.yaml"), false, o)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func put(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// sound loads a fleet with only the keys that were found, and wants no weakness in it.
func sound(t *testing.T, path string, o Options) *fleet.Fleet {
	t.Helper()
	f, err := fleet.Load(path, func(name string) string {
		if o.IsSet(name) {
			return "made-up"
		}
		return ""
	})
	if err != nil {
		t.Fatalf("%v\n%s", err, read(t, path))
	}
	if warnings := f.Warnings(); len(warnings) > 0 {
		t.Error(warnings)
	}
	return f
}

func role(f *fleet.Fleet, r llm.Role) string {
	var names []string
	for _, m := range f.Roles[r] {
		names = append(names, m.Name)
	}
	return strings.Join(names, " ")
}

func TestRoles(t *testing.T) {
	for _, c := range []struct {
		name             string
		has, local       []string
		workers, critics string
	}{
		{"cheapest first", []string{"DEEPSEEK_API_KEY", "MOONSHOT_API_KEY", "ZAI_API_KEY"}, nil,
			"glm-5.3-flash deepseek-flash kimi-k3.1-pro", "deepseek-flash kimi-k3.1-pro glm-5.3-flash"},
		{"a key's other name", []string{"DEEPSEEK_API_KEY", "ZHIPU_API_KEY"}, nil,
			"glm-5.3-flash deepseek-flash", "deepseek-flash glm-5.3-flash"},
		{"no frontier model, plan or program", []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "KIMI_API_KEY", "OPENROUTER_API_KEY", "claude", "kimi"}, nil,
			"claude-haiku-5-5 gpt-6-luna", "gpt-6-luna claude-haiku-5-5"},
		{"local last", []string{"DEEPSEEK_API_KEY"}, []string{"qwen3:8b", "mystery", "nomic-embed-text"},
			"deepseek-flash local1-qwen3-8b", "deepseek-flash local1-qwen3-8b"},
		{"local alone", nil, []string{"qwen3:8b", "a/Qwen3-8B", "gemma3"},
			"local1-qwen3-8b local1-qwen3-8b_1 local1-gemma3", "local1-gemma3 local1-qwen3-8b local1-qwen3-8b_1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			o := having(c.has...)
			if c.local != nil {
				o.LocalURLs = []string{serving(t, c.local...)}
			}
			f := sound(t, writeFleet(t, o).Path, o)
			if workers, critics := role(f, llm.Worker), role(f, llm.Critic); workers != c.workers || critics != c.critics {
				t.Errorf("workers %q, critics %q", workers, critics)
			}
		})
	}
}

func TestAnyTwoVendorsMakeAFleet(t *testing.T) {
	keys := writeFleet(t, having()).Wanted
	if len(keys) < 8 {
		t.Fatalf("only %v", keys)
	}
	for i, a := range keys {
		for _, b := range keys[:i] {
			o := having(a, b)
			sound(t, writeFleet(t, o).Path, o)
		}
	}
}

func TestTooFewFamilies(t *testing.T) {
	o := having("DASHSCOPE_API_KEY", "claude", "kimi")
	o.LocalURLs = []string{serving(t, "DeepSeek-R1-Distill-Qwen-7B")}
	f := writeFleet(t, o)
	if !slices.Equal(f.Families, []string{"qwen"}) || slices.Contains(f.Wanted, "DASHSCOPE_API_KEY") || !slices.Contains(f.Wanted, "ZAI_API_KEY") {
		t.Errorf("families %v, wanted %v", f.Families, f.Wanted)
	}
	text := read(t, f.Path)
	if !strings.Contains(text, "this file has only qwen") {
		t.Error(text)
	}

	// Do as the file says.
	text = regexp.MustCompile(`# (kimi-cli:)`).ReplaceAllString(text, "$1")
	put(t, f.Path, strings.Replace(text, "critic: [", "critic: [kimi-cli, ", 1))
	sound(t, f.Path, o)
}

func TestAllThatIsCommentedOutLoadsOnceFilledIn(t *testing.T) {
	all := Options{IsSet: func(string) bool { return true }, OnPath: func(string) bool { return true }}
	path := writeFleet(t, all).Path
	text := regexp.MustCompile(`(?m)^  # (\S+: [{\d]|    )`).ReplaceAllString(read(t, path), "  $1")
	put(t, path, strings.NewReplacer(`""`, "x", "null", "1").Replace(text))
	f := sound(t, path, all)
	for _, vendor := range known(t).Providers {
		for _, m := range vendor.Models {
			if f.Models[m.Name] == nil {
				t.Errorf("%s is missing", m.Name)
			}
		}
	}
	if got := f.Models["claude-haiku-5-5"].Price; got.Cached != 0.01 || got.LongAbove != 100_000 || got.Long.Output != 2.5 {
		t.Errorf("price %+v", got)
	}
}
