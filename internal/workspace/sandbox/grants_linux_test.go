package sandbox

import (
	"net"
	"os"
	"slices"
	"strings"
	"testing"

	"bob/internal/base/usage"
)

const madeUpKey = "made-up-model-key"

// withGrants gives the world a home with granted and ungranted files, among them bob's own.
func withGrants(w *world) {
	w.Setenv("MODEL_KEY", madeUpKey)
	w.Setenv("COPY", "Bearer "+madeUpKey)
	w.Setenv("MY_FLAG", "on")
	w.Setenv("OTHER_FLAG", "on")
	write(w, w.home, map[string]string{
		"models/a": "weights", "models/deep/keys.sh": "export K=" + madeUpKey, "models/state/journal": "own", "notes/a": "private",
		".npmrc": "_authToken=granted", ".config/tool/settings": "set", ".config/bob/fleet.yaml": "own", ".config/opencode/auth": "own",
		"repo/data/a": "live", "repo/held-out/a": "secret",
	})
	w.options = Options{
		Own: []string{w.home + "/models/state", w.home + "/.config/bob/fleet.yaml"}, Keys: []string{"MODEL_KEY"},
		Checkout: w.home + "/repo", Hide: []string{w.home + "/repo/held-out"},
		Read: []string{"~/models", "~/.npmrc", "~/.config", "~/missing", "~/repo/data"}, Env: []string{"MY_FLAG", "COPY"},
	}
}

func TestGrantsShowMoreButNoSecretOfBobs(t *testing.T) {
	eachDriver(t, confiningDrivers, func(w *world) {
		withGrants(w)
		w.prints("cat ~/models/a "+quote(w.home, "models/a")+" ~/.npmrc ~/.config/tool/settings", "weightsweights_authToken=grantedset")
		w.prints(`echo "$MY_FLAG,$OTHER_FLAG,$COPY,$MODEL_KEY"; touch ~/.config/new`, "on,,,")
		w.fails("touch ~/models/new")
		for _, name := range []string{
			"models/deep/keys.sh", "models/state/journal", ".config/bob/fleet.yaml", ".config/opencode/auth", "notes/a", "repo/data/a",
		} {
			w.prints("cat "+quote(w.home, name)+" ~/"+name+" 2>/dev/null || true", "")
		}
	})
}

func TestSandboxSaysWhatItWithholds(t *testing.T) {
	w := &world{TB: t, home: newHome(t)}
	withGrants(w)
	h, err := inspectHost(w.options)
	check(t, err)
	s := &Sandbox{host: h}

	withheld := s.WithheldVariables()
	for name, want := range map[string]bool{"OTHER_FLAG": true, "MY_FLAG": false, "MODEL_KEY": false, "COPY": false, "PATH": false} {
		if slices.Contains(withheld, name) != want {
			t.Errorf("%s: withheld is not %t", name, want)
		}
	}
	for path, want := range map[string]bool{
		"~/notes/a": true, w.home + "/notes": true, homeInside + "/notes/a": true,
		"~/models/a": false, "~/models/state": false, "~/missing": false, "~/repo/data": false, w.home: false, "/usr/bin": false,
	} {
		if s.Withholds(path) != want {
			t.Errorf("%s: withheld is not %t", path, want)
		}
	}
	for name, want := range map[string]bool{"repo/data/a": true, "repo/held-out/a": false, "models/state/journal": false} {
		if s.MayCopy(w.home+"/"+name) != want {
			t.Errorf("%s: MayCopy is not %t", name, want)
		}
	}
	if warnings := strings.Join(s.Warnings(), "\n"); len(s.Warnings()) != 3 || !strings.Contains(warnings, "~/missing") {
		t.Errorf("the warnings are:\n%s", warnings)
	}
}

func TestGrantThatWouldExposeASecretIsRefused(t *testing.T) {
	w := &world{TB: t, home: newHome(t)}
	withGrants(w)
	check(t, os.Symlink(w.home+"/models/state", w.home+"/link"))
	t.Chdir(w.home) // The full path may be too long for a socket.
	listener, err := net.Listen("unix", "socket")
	check(t, err)
	defer listener.Close()
	for _, path := range []string{
		"/", "~/", "/tmp", "/proc/1", "~/models/state/journal", "~/link", "~/.config/bob/fleet.yaml", "~/.codex", "~/models/deep/keys.sh", "~/socket",
	} {
		w.options.Read = []string{path}
		if _, err := inspectHost(w.options); !usage.Is(err) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
