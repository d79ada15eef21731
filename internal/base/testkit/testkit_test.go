package testkit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bob/internal/base/testkit"
)

// recorder is a test whose failures and skips are recorded and have no effect.
type recorder struct {
	testing.TB
	failures, skips string
}

func (r *recorder) Errorf(format string, args ...any) { r.failures += fmt.Sprintf(format, args...) }
func (r *recorder) Fatal(args ...any)                 { r.failures += fmt.Sprint(args...) }
func (r *recorder) Skip(args ...any)                  { r.skips += fmt.Sprint(args...) }

func TestMissingProgramSkipsUnlessSkipsAreForbidden(t *testing.T) {
	t.Setenv("BOB_TEST_NO_SKIP", "")
	r := &recorder{TB: t}
	testkit.Need(r, "sh", "no-such-program")
	if r.skips != "no-such-program is not installed" || r.failures != "" {
		t.Errorf("got the skips %q and the failures %q", r.skips, r.failures)
	}

	t.Setenv("BOB_TEST_NO_SKIP", "1")
	testkit.Need(r, "no-such-program")
	if !strings.Contains(r.failures, "may not skip") {
		t.Errorf("got the failures %q", r.failures)
	}
}

func TestRequireUnchangedReportsEveryKindOfChange(t *testing.T) {
	for name, c := range map[string]struct {
		change func(file string) error
		want   string
	}{
		"read": {func(file string) error {
			_, err := os.ReadFile(file)
			return err
		}, ""},
		"write":  {func(file string) error { return os.WriteFile(file, []byte("more"), 0o600) }, "file changed"},
		"chmod":  {func(file string) error { return os.Chmod(file, 0o700) }, "file changed"},
		"remove": {os.Remove, "file changed"},
		"add":    {func(file string) error { return os.WriteFile(file+"2", nil, 0o600) }, "file2 was added"},
	} {
		dir := t.TempDir()
		file := filepath.Join(dir, "file")
		if err := os.WriteFile(file, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		r := &recorder{TB: t}
		check := testkit.RequireUnchanged(r, dir)
		if err := c.change(file); err != nil {
			t.Fatal(err)
		}
		check()
		if !strings.Contains(r.failures, c.want) || c.want == "" && r.failures != "" {
			t.Errorf("%s: got the failures %q, want %q", name, r.failures, c.want)
		}
	}
}
