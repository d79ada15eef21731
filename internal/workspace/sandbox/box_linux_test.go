package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"bob/internal/base/proc"
	"bob/internal/base/testkit"
)

// TestAsOrdinaryUser runs the suite again without root's privileges. It leaves out the tests that need root's
// own toolchains and build cache, which another user cannot read.
func TestAsOrdinaryUser(t *testing.T) {
	testkit.Slow(t)
	if os.Getuid() != 0 {
		t.Skip("the other tests already run as one")
	}
	const id = 4242
	dir := t.TempDir()
	self, err := os.ReadFile("/proc/self/exe")
	check(t, err)
	write(t, dir, map[string]string{"sandbox.test": string(self)})
	check(t, os.Chmod(filepath.Dir(dir), 0o755))
	check(t, os.Chown(dir, id, id))
	r, err := proc.Run(t.Context(), proc.Cmd{
		Path: dir + "/sandbox.test", Args: []string{"-test.skip=^Test(AsOrdinaryUser|Go|Python|Rust)", "-test.v"}, Dir: dir,
		Env:     append(proc.Environ("PATH", "BOB_TEST_NO_SKIP"), "TMPDIR="+dir, "HOME="+dir+"/home"),
		Attr:    syscall.SysProcAttr{Credential: &syscall.Credential{Uid: id, Gid: id}},
		Timeout: 10 * time.Minute,
	})
	check(t, err)
	if !r.OK() || !strings.Contains(r.Output, "--- PASS: TestBox") {
		t.Fatal(r.Output)
	}
}

func TestBoxRunsAnyScript(t *testing.T) {
	eachDriverAndShell(t, allDrivers, func(w *world) {
		w.prints("pwd; echo made > file; cat", w.sandbox().InsidePath(w.box))
		w.fileIs(w.box.Dir+"/file", "made\n")
		w.ok("chmod 0 .") // The next command must still start.
		w.prints("wc -c <<'END'\n"+strings.Repeat("'\"$\\\xff", 100_000)+"\nEND", "500001")
		w.prints("cat <(echo bash) >/dev/stdout", "bash")
		for script, want := range map[string]int{"": 0, "exit 1": 1, "exit 125": 125, "kill $$": 143, "kill 0": 143, "no-such": 127} {
			if r := w.run(Command{Script: script}); r.Exit != want {
				w.Errorf("%q: got %+v, want exit %d", script, r, want)
			}
		}
		var out bytes.Buffer
		r := w.run(Command{Script: "echo out; seq 1000 >&2", Stdout: &out, MaxOutput: 20})
		if out.String() != "out\n" || len(r.Output) > 60 || !strings.HasSuffix(r.Output, "1000\n") {
			w.Errorf("got %q and %q", &out, r.Output)
		}
	})
}

func TestBoxThatCannotStartIsAnError(t *testing.T) {
	eachDriver(t, allDrivers, func(w *world) {
		w.box.Dir = filepath.Join(w.root, "file")
		write(w, w.root, map[string]string{"file": ""})
		if r, err := w.sandbox().Run(w.Context(), w.box, Command{Script: "true", Timeout: time.Minute}); err == nil {
			w.Errorf("got %+v", r)
		}
	})
}

func TestBoxHidesWhatIsNotItsOwn(t *testing.T) {
	eachDriverAndShell(t, confiningDrivers, func(w *world) {
		secrets := []string{
			"home/.ssh/id", "home/notes", "home/.cargo/credentials.toml", "home/.local/share/token", "home/project/.env",
			"sdk/.env", "sdk/checkout/file", "sdk/checkout/bin/tool", "sdk/fleet.yaml", "sdk/conf/shadow", "second/lane/file",
		}
		for _, name := range secrets {
			write(w, w.root, map[string]string{name: "secret"})
		}
		write(w, w.root, map[string]string{
			"home/bin/one": "echo 1", "home/.cargo/bin/two": "echo 2", "home/project/bin/three": "echo 3",
			"sdk/bin/four": "cat " + quote(w.root, "sdk/libexec/data"), "sdk/libexec/data": "4\n",
			"home/.local/share/pipx/x/pyvenv.cfg": "5\n", "home/.local/bin/other": "",
			"home/.local/share/pipx/x/bin/five": "cat " + quote(w.home, ".local/share/pipx/x/pyvenv.cfg"),
		})
		check(w, os.Symlink("../share/pipx/x/bin/five", w.home+"/.local/bin/five"))
		check(w, os.Symlink("sdk", w.root+"/current"))
		check(w, os.Chmod(w.root+"/sdk/conf/shadow", 0o600))
		prependPath(w, w.home, w.home+"/bin", w.home+"/.cargo/bin", w.home+"/.local/bin", w.home+"/project/bin",
			w.root+"/current/bin", w.root+"/sdk/checkout/bin")
		w.options.Hide = []string{w.root + "/current/checkout", w.root + "/sdk/fleet.yaml", w.root + "/sdk/state"}
		view := &w.sandbox().host.view
		view.secrets = append(view.secrets, restrictedPaths(w.root+"/sdk/conf")...)

		write(w, w.root, map[string]string{"sdk/state/journal": "secret", "sdk/state/objects/pack": "6"})
		w.box.Read = []string{w.root + "/sdk/state/objects"}
		w.prints("one; two; three; four; five; cat "+quote(w.box.Read[0], "pack"), "1\n2\n3\n4\n5\n6")
		for _, name := range append(secrets, "sdk/state/journal") {
			w.fails("cat " + quote(w.root, name))
		}
	})
}

func TestBoxWritesOnlyItsOwn(t *testing.T) {
	eachDriverAndShell(t, confiningDrivers, func(w *world) {
		files := map[string]string{"home/bin/tool": "kept", "objects/pack": "kept", "elsewhere/file": "kept"}
		write(w, w.root, files)
		prependPath(w, w.home+"/bin")
		w.box.Read = []string{w.root + "/objects"}
		for name := range files {
			w.run(Command{Script: fmt.Sprintf("echo lost > %[1]s; ln -sf %[1]s link; echo lost > link; rm %[1]s", quote(w.root, name))})
			w.fileIs(filepath.Join(w.root, name), "kept")
		}
		w.ok(`echo a > ~/file; echo b > "$TMPDIR/file"`)
		w.prints(`cat ~/file "$TMPDIR/file"`, "a\nb")
		w.box = w.newBox("second")
		w.fails(`cat ~/file || cat "$TMPDIR/file"`)
	})
}

func TestBoxCannotRedirectItsNextMounts(t *testing.T) {
	eachDriver(t, mountingDrivers, func(w *world) {
		write(w, w.root, map[string]string{"objects/pack": "data"})
		decoy := w.newBox("decoy").Dir
		w.ok("true")
		// The mount point of objects will lie under this name in a temporary folder.
		for at := range tempFolders {
			if rest, ok := strings.CutPrefix(w.root, at+"/"); ok {
				first, _, _ := strings.Cut(rest, "/")
				w.ok(fmt.Sprintf("ln -s %s %s; chmod 0 %s", quote(decoy), quote(at, first), at))
			}
		}
		w.box.Read = []string{w.root + "/objects"}
		w.prints("cat "+quote(w.root, "objects/pack"), "data")
		if hasEntries(decoy) {
			w.Error("a mount point was made on the host")
		}
	})
}

func TestBoxHasNoPrivileges(t *testing.T) {
	eachDriverAndShell(t, confiningDrivers, func(w *world) {
		w.prints(`awk '/^(CapPrm|CapEff|NoNewPrivs)/ { print $2 + 0 }' /proc/self/status`, "0\n0\n1")
		// Field 7 is the controlling terminal.
		w.prints(`awk '{ print $7 }' /proc/self/stat`, "0")
		if os.Getuid() == 0 && w.sandbox().driver.canMount {
			w.ok(`grep -q ' /proc/sys ro,' /proc/self/mountinfo`)
		}
	})
}

func TestBoxCanContainAnotherSandbox(t *testing.T) {
	w := newWorld(t, "bubblewrap")
	w.prints("bwrap --unshare-user --unshare-net --ro-bind / / echo nested", "nested")
}

func TestBoxEnvironmentIsAnAllowList(t *testing.T) {
	eachDriverAndShell(t, allDrivers, func(w *world) {
		write(w, w.root, map[string]string{"home/.config/go/env": "GOFLAGS=-tags=mine\n", "ca.pem": "certificate"})
		for name, value := range map[string]string{
			"UNLISTED": "secret", "LC_KEY": "secret-0123456789", "ALL_PROXY": "secret", "CFLAGS": "-DKEY=secret-0123456789",
			"HTTPS_PROXY": "http://proxy.invalid", "SSL_CERT_FILE": w.root + "/ca.pem",
		} {
			w.Setenv(name, value)
		}
		w.options.Keys = []string{"LC_KEY", "ALL_PROXY"}
		w.prints(`echo "$GOFLAGS $GOPROXY ${HTTPS_PROXY-unset}"`, "-tags=mine off unset")
		if got := w.online(`echo "$HTTPS_PROXY" $(cat "$SSL_CERT_FILE")`); got != "http://proxy.invalid certificate" {
			w.Errorf("with the network: %q", got)
		}
		if env := w.ok("env") + w.online("env"); strings.Contains(env, "secret") {
			w.Errorf("a secret got in:\n%s", env)
		}
	})
}

func TestBoxReachesTheHostOnlyWithNetwork(t *testing.T) {
	testkit.Need(t, "perl")
	eachDriverAndShell(t, confiningDrivers, func(w *world) {
		tcp, err := net.Listen("tcp", "127.0.0.1:0")
		check(w, err)
		defer tcp.Close()
		connect := fmt.Sprintf(": > /dev/tcp/127.0.0.1/%d", tcp.Addr().(*net.TCPAddr).Port)
		w.fails(connect)
		w.online(connect)

		udp, err := net.ListenPacket("udp", "127.0.0.1:0")
		check(w, err)
		defer udp.Close()
		send := fmt.Sprintf(" > /dev/udp/127.0.0.1/%d", udp.LocalAddr().(*net.UDPAddr).Port)
		w.run(Command{Script: "printf offline" + send})
		w.online("printf online" + send)
		first := make([]byte, 16)
		n, _, err := udp.ReadFrom(first)
		if err != nil || string(first[:n]) != "online" {
			w.Errorf("the first datagram is %q (%v)", first[:n], err)
		}

		w.Chdir(w.root) // A socket's path must be short.
		unix, err := net.Listen("unix", "s")
		check(w, err)
		defer unix.Close()
		dial := "cd " + quote(w.root) + ` && perl -MSocket -e 'socket(S, AF_UNIX, SOCK_STREAM, 0) && connect(S, pack_sockaddr_un("s")) or die'`
		w.fails(dial)
		if w.run(Command{Script: dial, Network: true}).OK() {
			w.Error("the network brought the host's sockets with it")
		}
		w.ok(`perl -MSocket -e 'socketpair(A, B, AF_UNIX, SOCK_STREAM, 0) or die'`)
	})
}

func TestBoxHasItsOwnLoopback(t *testing.T) {
	testkit.Need(t, "perl")
	eachDriverAndShell(t, mountingDrivers, func(w *world) {
		w.ok(`perl -MIO::Socket -e '
			$tcp = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1") or die;
			IO::Socket::INET->new("localhost:" . $tcp->sockport) or die;
			$unix = IO::Socket::UNIX->new(Listen => 1, Local => "/tmp/s") or die;
			IO::Socket::UNIX->new("/tmp/s") or die'`)
	})
}

// lingeringScript starts processes that keep the file "lock" locked for as long as they live.
const lingeringScript = "exec 9> lock; flock 9; sleep 600 & (setsid sleep 600 &); echo ready\n"

func lockIsFree(w *world) bool {
	f, err := os.Open(w.box.Dir + "/lock")
	check(w, err)
	defer f.Close()
	return syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

// onOutput is a writer that calls a function.
type onOutput func()

func (f onOutput) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

func TestBoxLeavesNoProcess(t *testing.T) {
	testkit.Need(t, "flock", "setsid")
	eachDriverAndShell(t, allDrivers, func(w *world) {
		w.prints(lingeringScript, "ready")
		if !lockIsFree(w) {
			w.Error("a process outlived the command")
		}
		if r := w.run(Command{Script: lingeringScript + "wait", Timeout: 300 * time.Millisecond}); !r.TimedOut || !lockIsFree(w) {
			w.Errorf("a process outlived the timeout: %+v", r)
		}
		ctx, cancel := context.WithCancel(w.Context())
		defer cancel()
		_, err := w.sandbox().Run(ctx, w.box, Command{Script: lingeringScript + "wait", Timeout: time.Minute, Stdout: onOutput(cancel)})
		if !errors.Is(err, context.Canceled) || !lockIsFree(w) {
			w.Errorf("a process outlived the cancellation: %v", err)
		}
	})
}

func TestBoxDiesWithItsOwner(t *testing.T) {
	testkit.Need(t, "flock", "setsid")
	eachDriver(t, allDrivers, func(w *world) {
		if lane := os.Getenv("OWNED_LANE"); lane != "" {
			w.box.Dir = lane
			w.run(Command{Script: lingeringScript + "wait", Stdout: onOutput(func() { _ = syscall.Kill(os.Getpid(), syscall.SIGKILL) })})
			return
		}
		r, err := proc.Run(w.Context(), proc.Cmd{
			Path: "/proc/self/exe", Args: []string{"-test.run=" + w.Name()}, Timeout: time.Minute,
			Env: append(proc.Environ("PATH"), "OWNED_LANE="+w.box.Dir, "TMPDIR="+w.root),
		})
		if err != nil || r.Exit != 137 || r.TimedOut {
			w.Fatalf("the owner was not killed: %+v, %v", r, err)
		}
		for deadline := time.Now().Add(time.Minute); !lockIsFree(w); time.Sleep(5 * time.Millisecond) {
			if time.Now().After(deadline) {
				w.Fatal("a process outlived its owner")
			}
		}
	})
}

func TestBoxIsBounded(t *testing.T) {
	testkit.Need(t, "perl")
	eachDriverAndShell(t, allDrivers, func(w *world) {
		limits := &w.sandbox().limits
		limits.memory = 48 << 20
		// Each of the two processes is under the limit by itself.
		r := w.run(Command{Script: `for i in 1 2; do perl -e 'vec($x, 32 << 20, 8) = 1; sleep 600' & done; wait`})
		if r.Exit != 137 || r.TimedOut || !strings.Contains(r.Output, "more than 48 MiB of memory") {
			w.Errorf("memory: %+v", r)
		}
		if !w.sandbox().driver.canMount && os.Getuid() != 0 {
			// The kernel's limit would count all of the user's other processes.
			return
		}
		limits.tasks = 20
		r = w.run(Command{Script: "for i in $(seq 25); do sleep 600 & done; wait"})
		if r.Exit != 137 || r.TimedOut || !strings.Contains(r.Output, "more than 20 processes") {
			w.Errorf("processes: %+v", r)
		}
	})
}

// withCache gives the host a Go build cache, and returns it.
func withCache(w *world) string {
	write(w, w.home, map[string]string{"bin/go": "", "c:ache/a": "host\n", "c:ache/b": "host\n", "c:ache/deep/c": "host\n"})
	prependPath(w, w.home+"/bin")
	w.Setenv("GOCACHE", w.home+"/c:ache")
	return w.home + "/c:ache"
}

func TestBoxCachesAreCopyOnWrite(t *testing.T) {
	eachDriver(t, mountingDrivers, func(w *world) {
		host := withCache(w)
		seed := w.box.Private
		if !w.sandbox().usesOverlays() {
			testkit.Skip(w, "overlays do not work here")
		}
		const read = `cd "$GOCACHE"; echo $(cat a b deep/c)`
		w.ok(`cd "$GOCACHE"; echo seed | tee b > deep/c`)

		w.box = w.newBox("worker")
		w.box.Seed = seed
		w.ok(`cd "$GOCACHE"; echo worker >> b; rm -r deep; mkdir deep; echo worker > deep/c; chmod 0 deep/c deep; chmod 700 deep deep/c`)
		w.prints(read, "host seed worker worker")

		w.box = w.newBox("gate")
		w.box.Seed = seed
		w.prints(read, "host seed seed")
		w.box = w.newBox("unseeded")
		w.box.Seed = w.root + "/missing"
		w.prints(read, "host host host")
		w.fileIs(host+"/b", "host\n")
	})
}

func TestBoxWithoutOverlaysCopiesTheSeed(t *testing.T) {
	eachDriver(t, confiningDrivers, func(w *world) {
		withCache(w)
		w.sandbox().overlaysRefused.Store(true)
		seed := w.box.Private
		w.ok(`mkdir "$GOCACHE/deep"; echo seed > "$GOCACHE/deep/c"`)
		for _, name := range []string{"worker", "gate"} {
			w.box = w.newBox(name)
			w.box.Seed = seed
			w.ok(`echo ` + name + ` >> "$GOCACHE/deep/c"`)
			w.prints(`cat "$GOCACHE/deep/c"`, "seed\n"+name)
		}
	})
}

func TestBoxesRunSideBySide(t *testing.T) {
	eachDriver(t, confiningDrivers, func(w *world) {
		withCache(w)
		s := w.sandbox()
		var boxes sync.WaitGroup
		for _, name := range []string{"a", "b", "c", "d"} {
			b := w.newBox(name)
			boxes.Go(func() {
				for i := 1; i <= 5; i++ {
					script := "printf " + name + ` >> "$GOCACHE/log"; cat "$GOCACHE/log"`
					r, err := s.Run(w.Context(), b, Command{Script: script, Timeout: time.Minute})
					if err != nil || r.Output != strings.Repeat(name, i) {
						w.Errorf("box %s, command %d: %+v, %v", name, i, r, err)
					}
				}
			})
		}
		boxes.Wait()
	})
}

func TestBoxCanBeRemovedWhateverItContains(t *testing.T) {
	eachDriver(t, confiningDrivers, func(w *world) {
		withCache(w)
		write(w, w.root, map[string]string{"outside/file": "kept"})
		check(w, os.Chmod(w.root+"/outside", 0o555))
		w.ok(`for dir in "$PWD" ~ "$GOCACHE"; do
			mkdir -p "$dir/x/y/z"; ln -s ` + quote(w.root, "outside") + ` "$dir/x/link"; chmod 0 "$dir/x/y"; chmod 500 "$dir/x"
		done; chmod 0 .`)
		for _, dir := range []string{w.box.Dir, w.box.Private, w.root + "/missing"} {
			if err := Remove(dir); err != nil || exists(dir) {
				w.Errorf("%s is still there: %v", dir, err)
			}
		}
		w.fileIs(w.root+"/outside/file", "kept")
		if info, err := os.Stat(w.root + "/outside"); err != nil || info.Mode().Perm() != 0o555 {
			w.Errorf("Remove followed a link: %v, %v", info, err)
		}
	})
}
