package sandbox

import (
	"slices"
	"strings"
	"testing"

	"bob/internal/lang/spec"
)

func TestHomeGetsMirrorsWithoutCredentials(t *testing.T) {
	write(t, newHome(t), map[string]string{
		".npmrc": "registry=https://me:secret@npm.example/\n//npm.example/:_authToken=secret\nprefix=/x\n@a:registry=https://a.example/",
		".config/pip/pip.conf": "[global]\n# secret\nextra-index-url =\n  https://secret@pip.example/\n" +
			"password =\n  secret\n[install]\nuser = true\n",
		".cargo/config.toml": "[source.crates-io]\nreplace-with = \"m\"\n[registry]\ntoken = \"secret\"\n[env]\nKEY = \"secret\"\n",
		".m2/settings.xml": "<settings><servers>secret</servers><mirrors>m</mirrors>" +
			"<proxies><host>h</host><password>secret</password></proxies></settings>",
	})
	h, err := inspectHost(Options{})
	check(t, err)
	for name, want := range map[string]string{
		".npmrc":               "registry=https://npm.example/\n@a:registry=https://a.example/\n",
		".config/pip/pip.conf": "[global]\nextra-index-url =\n  https://pip.example/\n",
		".cargo/config.toml":   "[source.crates-io]\nreplace-with = \"m\"\n",
		".m2/settings.xml":     "<settings>\n<mirrors>m</mirrors>\n<proxies><host>h</host></proxies>\n</settings>\n",
	} {
		if got := h.homeFiles[name]; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestManagersAreFoundInAnotherHome(t *testing.T) {
	newHome(t)
	other := tempDir(t)
	write(t, other, map[string]string{
		".cargo/bin/cargo": "", ".rustup/settings.toml": "", ".pyenv/shims/python3": "", ".pyenv/versions/3/x": "",
		".nvm/versions/node/v1/bin/node": "", ".nvm/versions/node/v1/lib/node_modules/x": "",
	})
	t.Setenv("RUSTUP_HOME", "")
	t.Setenv("PYENV_ROOT", "")
	prependPath(t, other+"/.cargo/bin", other+"/.pyenv/shims", other+"/.nvm/versions/node/v1/bin")
	h, err := inspectHost(Options{})
	check(t, err)
	if h.env["RUSTUP_HOME"] != other+"/.rustup" || h.env["PYENV_ROOT"] != other+"/.pyenv" {
		t.Errorf("environment: %v", h.env)
	}
	for path, want := range map[string]bool{
		".rustup/settings.toml": true, ".pyenv/versions": true, ".nvm/versions/node/v1/lib": true,
		".cargo/credentials.toml": false, ".bashrc": false,
	} {
		if got := h.view.shows(other + "/" + path); got != want {
			t.Errorf("%s shown: %v", path, got)
		}
	}
}

func TestRootIsTheUsersThenAManagersThenTheDefault(t *testing.T) {
	root := spec.Root{Variable: "TOOL_HOME", Default: ".tool", Manager: ".manager", FromManager: "../tools"}
	const path = "/bin:/a/.manager/bin:/b/.manager/bin"
	for want, user := range map[string]environment{
		"/own":      {"HOME": "/me", "PATH": path, "TOOL_HOME": "/own"},
		"/a/tools":  {"HOME": "/me", "PATH": path},
		"/me/.tool": {"HOME": "/me", "PATH": "/bin"},
	} {
		if got := findRoot(root, user); got != want {
			t.Errorf("with %v: got %q, want %q", user, got, want)
		}
	}
}

func TestBroadFoldersAreNeverShown(t *testing.T) {
	v := view{homes: []string{"/data/me"}}
	for path, want := range map[string]bool{
		"/": false, "/opt": false, "/var": false, "/run": false, "/data": false, "/data/me": false, "/data/me/.local": false,
		"/home/you": false, "/home/you/.config": false, "/Users/you/Library": false, "/lane/bin": false,
		"/opt/jdk": true, "/data/me/.local/bin": true, "/home/you/.pyenv": true, "/data/menu": true,
	} {
		if got := v.allows(path); got != want {
			t.Errorf("%s allowed: %v", path, got)
		}
	}
}

func TestArrangeKeepsOnlyMountsThatMatter(t *testing.T) {
	var got []string
	for _, m := range arrangeMounts([]mount{
		{Kind: readOnly, At: "/usr/src/app/objects"}, {Kind: readOnly, At: "/usr/bin"}, {Kind: symlink, At: "/usr/x"},
		{Kind: maskFile, At: "/usr/src/app/fleet"}, {Kind: maskFolder, At: "/usr/src/app"}, {Kind: maskFolder, At: "/unseen"},
		{Kind: readOnly, At: "/usr-2"}, {Kind: readOnly, At: "/usr"}, {Kind: readOnly, At: "/usr"},
	}) {
		got = append(got, m.At)
	}
	if want := []string{"/usr", "/usr-2", "/usr/src/app", "/usr/src/app/objects"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSeatbeltFollowsThePlan(t *testing.T) {
	const odd = `/opt/sdk/state/") (allow default)`
	p := plan{Argv: []string{"/bin/sh", "script"}, Mounts: []mount{
		{Kind: symlink, At: "/etc"}, {Kind: readOnly, At: "/opt/sdk"}, {Kind: maskFolder, At: "/opt/sdk/state"}, {Kind: writable, At: odd},
	}}
	profile := seatbeltBase + `(allow file-read* file-map-executable (subpath (param "P1")))
(deny file-read* file-map-executable (subpath (param "P2")))
(allow file-read* file-map-executable file-write* network-bind network-outbound (subpath (param "P3")))
`
	want := []string{"-D", "P1=/opt/sdk", "-D", "P2=/opt/sdk/state", "-D", "P3=" + odd, "-p", profile, "/bin/sh", "script"}
	if got := seatbeltArgs(p); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	p.Network = true
	if got := strings.Join(seatbeltArgs(p), " "); !strings.Contains(got, "(remote ip)") || strings.Contains(profile, "(remote ip)") {
		t.Errorf("the network is not opened by the plan alone:\n%s", got)
	}
}
