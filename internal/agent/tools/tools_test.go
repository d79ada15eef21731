package tools

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"bob/internal/agent"
	"bob/internal/base/proc"
)

// newRoot returns a temporary folder that holds the files, each written by the write tool.
func newRoot(t *testing.T, files map[string]string) *os.Root {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { root.Close() })
	for name, content := range files {
		if _, err := writeFile(root, name, content); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func requireAdvice(t *testing.T, err error, want string) {
	t.Helper()
	if _, ok := errors.AsType[agent.ToolError](err); !ok || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want advice with %q", err, want)
	}
}

func requireContent(t *testing.T, root *os.Root, name, want string) {
	t.Helper()
	if got, err := root.ReadFile(name); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", name, got, err, want)
	}
}

func TestPathsStayInsideTheCheckout(t *testing.T) {
	for name, want := range map[string]string{"": ".", "./a/../b": "b", "/repo": ".", "/repo/a/b": "a/b"} {
		if got, err := relativeTo("/repo", name); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", name, got, err, want)
		}
	}
	for _, name := range []string{"..", "a/../../b", "/repository/a", "/repo/../a"} {
		_, err := relativeTo("/repo", name)
		requireAdvice(t, err, "outside the repository")
	}
}

func TestReadShowsLinesOrAFolder(t *testing.T) {
	root := newRoot(t, map[string]string{"src/a.txt": "one\r\ntwo\r\nthree\r\n", "src/empty": ""})
	for _, c := range []struct {
		name                   string
		start, count, maxBytes int
		want                   string
	}{
		{"src/a.txt", 0, 0, 100, "one\ntwo\nthree\n"},
		{"src/a.txt", 2, 1, 100, "two\n[Lines 2-2 of 3. To go on, read with start=3.]"},
		{"src/a.txt", 0, 0, 3, "one\n[Lines 1-1 of 3. To go on, read with start=2.]"},
		{"src/empty", 0, 0, 100, "[The file is empty.]"},
		{"src", 0, 0, 100, "The folder src/ holds: a.txt, empty"},
	} {
		if got, err := readFile(root, c.name, c.start, c.count, c.maxBytes); err != nil || got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestReadAdvisesOnWhatItCannotShow(t *testing.T) {
	root := newRoot(t, map[string]string{"src/a.txt": "one\n", "image": "\x00"})
	if err := syscall.Mkfifo(root.Name()+"/pipe", 0o600); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"src/a.txt":  "only 1 line",
		"image":      "is binary",
		"pipe":       "not a plain file",
		"A.txt":      "Did you mean src/a.txt?",
		"src/deep/b": "The folder src/ holds: a.txt",
	} {
		_, err := readFile(root, name, 2, 0, 100)
		requireAdvice(t, adviseOnPathError(root, name, err), want)
	}
}

func TestFullDiskIsNotBlamedOnTheModel(t *testing.T) {
	err := adviseOnPathError(newRoot(t, nil), "a", &fs.PathError{Op: "write", Path: "a", Err: syscall.ENOSPC})
	if !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v, want the disk's error", err)
	}
}

func TestWriteMakesAScriptExecutable(t *testing.T) {
	root := newRoot(t, nil)
	result, err := writeFile(root, "bin/run", "#!/bin/sh\ntrue\n")
	if err != nil || result != "Created bin/run (2 lines)." {
		t.Fatalf("got %q, %v", result, err)
	}
	if info, err := root.Stat("bin/run"); err != nil || info.Mode()&0o100 == 0 {
		t.Errorf("got %v, %v; want an executable file", info, err)
	}
}

func TestBytesThatAreNotUTF8SurviveEveryTool(t *testing.T) {
	root := newRoot(t, nil)
	if err := root.WriteFile("notes", []byte("caf\xe9\r\none\r\ntwo\r\nend"), 0o600); err != nil {
		t.Fatal(err)
	}
	const edited = "caf\xe9\r\none\r\n2\r\nend"
	if _, err := editFile(root, "notes", "one\ntwo", "one\n2"); err != nil {
		t.Fatal(err)
	}
	requireContent(t, root, "notes", edited)

	view, err := readFile(root, "notes", 0, 0, 100)
	if err != nil {
		t.Fatal(err)
	}
	_, err = editFile(root, "notes", "end", "→")
	requireAdvice(t, err, "not UTF-8")
	_, err = writeFile(root, "notes", view+"→")
	requireAdvice(t, err, "not UTF-8")
	requireContent(t, root, "notes", edited)

	if _, err := writeFile(root, "notes", "top\n"+view+"\n"); err != nil {
		t.Fatal(err)
	}
	requireContent(t, root, "notes", "top\r\n"+edited+"\r\n")
}

func TestFormatResult(t *testing.T) {
	for want, result := range map[string]proc.Result{
		"[exit 0]":              {},
		"oops\n[exit 2]":        {Exit: 2, Output: "oops\n\n"},
		"so\n[Stopped after 3s": {TimedOut: true, Output: "so", Took: 3 * time.Second},
	} {
		if got := FormatResult(result); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
