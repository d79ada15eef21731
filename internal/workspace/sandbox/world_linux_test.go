package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bob/internal/base/proc"
	"bob/internal/base/testkit"
)

var testDrivers = map[string]func() driver{
	"bubblewrap": bubblewrap,
	"namespaces": landlockInNamespaces,
	"landlock":   landlockAlone,
	"none":       unconfined,
}

var (
	mountingDrivers  = []string{"bubblewrap", "namespaces"}
	confiningDrivers = []string{"bubblewrap", "namespaces", "landlock"}
	allDrivers       = []string{"bubblewrap", "namespaces", "landlock", "none"}
)

// quickTests check the main promises of a box. Opening a sandbox takes too long to run every test under -short.
var quickTests = []string{"TestBoxHidesWhatIsNotItsOwn", "TestBoxWritesOnlyItsOwn", "TestBoxEnvironmentIsAnAllowList"}

// world is one test's host. It has a home folder, a box, and a sandbox on one driver. The sandbox is opened
// by the first command, so the test can arrange its files and options before that.
type world struct {
	testing.TB
	driver  string
	home    string
	root    string
	options Options
	box     Box
	opened  *Sandbox
	// shell runs the commands, if it is set.
	shell *Shell
}

// eachDriver runs a test once on each of the drivers.
func eachDriver(t *testing.T, drivers []string, test func(*world)) {
	for _, name := range drivers {
		t.Run(name, func(t *testing.T) { test(newWorld(t, name)) })
	}
}

// eachDriverAndShell runs a test on each of the drivers, and again through a [Shell] on those that can keep a box
// running.
func eachDriverAndShell(t *testing.T, drivers []string, test func(*world)) {
	eachDriver(t, drivers, test)
	t.Run("shell", func(t *testing.T) { eachDriver(t, mountingDrivers, func(w *world) { test(w.useShell()) }) })
}

func (w *world) useShell() *world {
	w.shell = &Shell{}
	w.Cleanup(w.shell.Close)
	return w
}

// newWorld returns a world on the named driver. Under -short only the tests in quickTests run, and only on bubblewrap.
func newWorld(t testing.TB, driver string) *world {
	test, _, _ := strings.Cut(t.Name(), "/")
	if driver != "bubblewrap" || !slices.Contains(quickTests, test) {
		testkit.Slow(t)
	}
	switch driver {
	case "bubblewrap":
		testkit.Need(t, "bwrap")
		needNamespaces(t, "bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true")
	case "namespaces":
		needNamespaces(t, "unshare", "-rmpfn", "--mount-proc", "true")
	case "landlock":
		if landlockABI() < abiNetwork {
			testkit.Skip(t, "the kernel's Landlock is too old")
		}
	}
	w := &world{TB: t, driver: driver, home: newHome(t)}
	w.root = filepath.Dir(w.home)
	w.box = w.newBox("first")
	return w
}

func needNamespaces(t testing.TB, program string, args ...string) {
	r, err := proc.Run(t.Context(), proc.Cmd{Path: program, Args: args, Env: proc.Environ("PATH"), Timeout: time.Minute})
	if err != nil || !r.OK() {
		testkit.Skip(t, fmt.Sprintf("user namespaces do not work here: %s %v", r.Output, err))
	}
}

func (w *world) newBox(name string) Box {
	b := Box{Dir: filepath.Join(w.root, name, "lane"), Private: filepath.Join(w.root, name, "private")}
	check(w, makeFolders(b.Dir))
	return b
}

func (w *world) sandbox() *Sandbox {
	w.Helper()
	if w.opened == nil {
		s, err := open(w.Context(), w.options, testDrivers[w.driver]())
		check(w, err)
		w.opened = s
	}
	return w.opened
}

func (w *world) run(c Command) proc.Result {
	w.Helper()
	if c.Timeout == 0 {
		c.Timeout = 5 * time.Minute
	}
	if w.shell != nil {
		if w.shell.box.Dir != w.box.Dir {
			w.shell.Close()
		}
		w.shell.sandbox = w.sandbox()
		w.shell.box = w.box
		r, err := w.shell.Run(w.Context(), c)
		check(w, err)
		return r
	}
	r, err := w.sandbox().Run(w.Context(), w.box, c)
	check(w, err)
	return r
}

// ok runs a script of which every line must succeed, and returns its output.
func (w *world) ok(script string) string {
	w.Helper()
	return w.must(Command{Script: script})
}

func (w *world) online(script string) string {
	w.Helper()
	return w.must(Command{Script: script, Network: true})
}

func (w *world) must(c Command) string {
	w.Helper()
	c.Script = "set -e\n" + c.Script
	r := w.run(c)
	if !r.OK() {
		w.Fatalf("exit %d from %.500s\n%s", r.Exit, c.Script, r.Output)
	}
	return strings.TrimSpace(r.Output)
}

func (w *world) prints(script, want string) {
	w.Helper()
	if got := w.ok(script); got != want {
		w.Errorf("%.500s\nprinted %q, want %q", script, got, want)
	}
}

func (w *world) fails(script string) {
	w.Helper()
	if r := w.run(Command{Script: script}); r.OK() || r.TimedOut {
		w.Errorf("%s\ndid not fail: %+v", script, r)
	}
}

// fileIs checks the content of a file on the host.
func (w *world) fileIs(path, want string) {
	w.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		w.Errorf("%s contains %q (%v), want %q", path, got, err, want)
	}
}

func quote(path ...string) string { return "'" + filepath.Join(path...) + "'" }
