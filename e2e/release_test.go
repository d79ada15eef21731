package e2e

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

var release = flag.Bool("release", false, "build a release of the last commit, and try it")

func TestReleaseWorksForAnOrdinaryUser(t *testing.T) {
	if !*release {
		t.Skip("it compiles everything again for each platform: ask for it with -release")
	}
	dir := t.TempDir()
	run := func(script string) string {
		cmd := exec.Command("bash", "-euc", script)
		cmd.Dir = dir
		source, _ := filepath.Abs("..")
		cmd.Env = append(os.Environ(), "SOURCE="+source, "ARCH="+runtime.GOARCH)
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v: %s", script, err, out)
		}
		return string(out)
	}
	run(`git clone -q "file://$SOURCE" clone; cd clone; ./release; GOBIN=$PWD/../installed go install ./cmd/bob`)
	if sums := run(`cd clone/dist; sha256sum --check SHA256SUMS`); strings.Count(sums, ": OK") != 6 {
		t.Fatalf("not four binaries and two packages:\n%s", sums)
	}
	version := strings.TrimSpace(run(`deb=$(echo clone/dist/*_$ARCH.deb); dpkg-deb -x $deb package; dpkg-deb -f $deb Version`))
	if kinds := run(`file -b clone/dist/*_linux_*`); strings.Count(kinds, "statically linked") != 2 {
		t.Errorf("not static:\n%s", kinds)
	}
	run(`git clone -q "file://$SOURCE" "another clone"; cd "another clone"; ./release dist linux/$ARCH; cd ../clone/dist; sha256sum --check "../../another clone/dist/SHA256SUMS"`)
	run(`rm -rf clone "another clone"; chmod a+rx ..`)

	for from, path := range map[string]string{"the package": "package/usr/bin/bob", "a clone": "installed/bob"} {
		t.Run("from "+from, func(t *testing.T) {
			w := shellWorld(t)
			w.sprints(sprint("alpha"), sprint("beta", doc{"needs": []string{"alpha"}}))
			w.env = append(w.env, "TMPDIR="+w.root)
			bob := w.ordinary(filepath.Join(dir, path))
			if from == "the package" {
				w.wantContains(bob("--version"), version)
			}
			w.wantContains(bob("demo"), "All done, and every test passes.", "green")
			w.wantContains(bob("run", w.path("board.yaml")), "2 of 2")
			w.wantContains(bob("recheck"), ": confirmed")
		})
	}
}

// asOrdinaryUser returns a function that runs another binary, which must succeed. Under root, it runs as the
// user nobody.
func (w *world) ordinary(binary string) func(args ...string) string {
	const nobody = 65534
	return func(args ...string) string {
		w.Helper()
		p := w.command(args...)
		p.Path = binary
		if os.Geteuid() == 0 {
			p.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
			w.must(os.Chmod(w.path("../.."), 0o755), filepath.WalkDir(w.root, func(path string, _ fs.DirEntry, _ error) error {
				return os.Lchown(path, nobody, nobody)
			}))
		}
		w.must(p.Start())
		return p.wantExit(0)
	}
}
