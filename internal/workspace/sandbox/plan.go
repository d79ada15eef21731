package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Where things are, on a backend that mounts. No mount point lies in the lane,
// where a command could swap it for a link.
const (
	laneInside   = "/lane"
	homeInside   = "/bob/home"
	scriptInside = "/bob/script"
	helperInside = "/bob/helper"
	cachesInside = "/bob/cache"
)

// scratch maps the temporary folders inside to their names in Box.Private.
var scratch = map[string]string{"/tmp": "tmp", "/var/tmp": "var-tmp", "/dev/shm": "shm"}

// plan is all that a backend needs to know to run one command.
type plan struct {
	Early   []mount // overlays on host folders, made first so that Mounts can show each in several places
	Mounts  []mount // parents first
	Argv    []string
	Dir     string
	Network bool
	Serve   bool   // a [Shell]'s commands, in place of running Argv once
	Stage   string // an empty host folder to build the root on
	Env     []string
	limits  limits
}

type mountKind int

const (
	readOnly mountKind = iota
	writable
	overlay // writable, with Lower showing through
	symlink
	maskFolder
	maskFile
)

// mount is one thing that a box sees. A backend that cannot mount takes it as a
// rule about the path At, which is then the same as From.
type mount struct {
	Kind  mountKind
	At    string
	From  string   // the host path, or a link's text
	Lower []string // topmost first
	Work  string
}

func (m mount) masks() bool { return m.Kind == maskFolder || m.Kind == maskFile }

// settled is b with real paths, and with a working folder that can be entered
// whatever mode the last command gave it.
func (b Box) settled() (Box, error) {
	if b.Dir == "" || b.Private == "" {
		return b, errors.New("a box needs a working folder and a private one")
	}
	b.Dir = realPath(b.Dir)
	b.Private = realPath(b.Private)
	if b.Seed != "" {
		b.Seed = realPath(b.Seed)
	}
	info, err := os.Stat(b.Dir)
	if err == nil && info.Mode()&0o700 != 0o700 {
		err = os.Chmod(b.Dir, info.Mode()|0o700)
	}
	return b, err
}

// prepare makes the box's folders and the plan for running c in them.
func (s *Sandbox) prepare(ctx context.Context, b Box, c Command, layered, copying bool) (plan, error) {
	b, err := b.settled()
	if err != nil {
		return plan{}, err
	}
	private := func(name string) string { return filepath.Join(b.Private, name) }

	p := plan{Network: c.Network, Stage: private("root"), limits: s.limits}
	folders := []string{p.Stage}
	place := func(m mount) string {
		if !s.driver.mounts {
			m.At = m.From
		}
		p.Mounts = append(p.Mounts, m)
		return m.At
	}
	p.Dir = place(mount{Kind: writable, At: laneInside, From: b.Dir})
	home := place(mount{Kind: writable, At: homeInside, From: private("home")})
	script := place(mount{Kind: readOnly, At: scriptInside, From: private("script")})
	temporary := map[string]string{}
	for at, name := range scratch {
		temporary[at] = place(mount{Kind: writable, At: at, From: private(name)})
		folders = append(folders, private(name))
	}

	env := s.host.environment(home, temporary["/tmp"], c.Network)
	links := map[string]string{}
	read := slices.Clone(b.Read)
	for _, cache := range s.host.caches {
		if !layered {
			cache.copySeed(b)
		}
		m := cache.mount(b, layered)
		at := place(m)
		folders = append(folders, m.From, cmp.Or(m.Work, m.From))
		switch {
		case cache.host == "" || layered:
		case s.Backend() == None:
			at = cache.host
		case cache.name == goModules:
			// Without an overlay, the host's modules can still serve as a proxy.
			downloads := filepath.Join(cache.host, "cache", "download")
			read = append(read, downloads)
			env["GOPROXY"] = goProxyFirst(downloads, env["GOPROXY"])
		}
		if cache.variable != "" {
			env[cache.variable] = at
		} else {
			links[cache.link] = at
		}
	}
	if s.Backend() != None {
		env["PIP_BREAK_SYSTEM_PACKAGES"] = "1" // it cannot: pip falls back to the box's home
	}
	if err := s.addClones(ctx, &p, env, b, layered && !copying); err != nil {
		return plan{}, err
	}
	p.Env = env.list()
	// The kernel's process limit is a backstop for the one that is sampled. It is
	// higher because, outside a namespace, it counts all of the user's threads.
	p.Argv = []string{"/bin/sh", "-c", fmt.Sprintf(prelude, 4*s.limits.tasks), "sh", s.host.shell, script}

	view := s.host.view
	if c.Network {
		view = s.host.onlineView
	}
	p.Mounts = arrange(slices.Concat(view.with(read).without(b.Clones).mounts(), p.Mounts))

	err = cmp.Or(
		makeFolders(folders...),
		makeHome(private("home"), s.host.home, links),
		replaceFile(private("script"), c.Script),
	)
	if err == nil && s.driver.mounts {
		err = clearMountPoints(b.Private, p.Mounts)
	}
	return p, err
}

// arrange puts parents first and drops the mounts that would change nothing,
// since each one costs time. Of two at one path, the later wins.
func arrange(mounts []mount) []mount {
	slices.SortStableFunc(mounts, func(a, b mount) int { return strings.Compare(a.At, b.At) })
	var kept []mount
	for i, m := range mounts {
		if i+1 < len(mounts) && mounts[i+1].At == m.At {
			continue
		}
		visible := false
		for _, parent := range kept {
			if within(m.At, parent.At) {
				visible = parent.Kind == readOnly
			}
		}
		if m.Kind == writable || m.Kind == overlay || m.masks() == visible {
			kept = append(kept, m)
		}
	}
	return kept
}

// replaceFile writes a new file, because truncating one makes ext4 flush it.
func replaceFile(path, text string) error {
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// clearMountPoints clears the way to each mount in a temporary or home folder,
// where the last command may have left a link to lead the mount astray.
func clearMountPoints(private string, mounts []mount) error {
	for _, m := range mounts {
		if rest, ok := strings.CutPrefix(m.At, homeInside+"/"); ok {
			if err := makeWay(private, "home/"+rest); err != nil {
				return err
			}
		}
		for at, name := range scratch {
			if rest, ok := strings.CutPrefix(m.At, at+"/"); ok {
				first, _, _ := strings.Cut(rest, "/")
				folder := filepath.Join(private, name)
				if err := cmp.Or(os.Chmod(folder, 0o700), Remove(filepath.Join(folder, first))); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// makeWay makes each step of path under dir a real folder that can be entered.
func makeWay(dir, path string) error {
	for step := range strings.SplitSeq(path, "/") {
		dir = filepath.Join(dir, step)
		info, err := os.Lstat(dir)
		if err == nil && info.IsDir() {
			err = os.Chmod(dir, info.Mode()|0o700)
		} else {
			err = cmp.Or(os.RemoveAll(dir), os.Mkdir(dir, 0o700))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
