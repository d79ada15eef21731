package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/lang/spec"
)

// These are the paths inside a box, on a backend that can mount. No mount point lies in the working folder,
// where a command could replace it with a link.
const (
	workDirInside  = "/lane"
	homeInside     = "/bob/home"
	scriptInside   = "/bob/script"
	helperInside   = "/bob/helper"
	cachesInside   = "/bob/cache"
	servicesInside = "/bob/services"
)

// tempFolders maps each temporary folder inside a box to its name in Box.Private.
var tempFolders = map[string]string{"/tmp": "tmp", "/var/tmp": "var-tmp", "/dev/shm": "shm"}

// plan is all that a backend needs to know to run one command.
type plan struct {
	// Early lists overlays that are mounted on host folders first, so that Mounts can show each of them at several paths.
	Early []mount
	// Mounts lists everything that the command sees, parents first.
	Mounts  []mount
	Argv    []string
	Dir     string
	Network bool
	// Serve is set for a [Shell]. The helper then runs Argv once for each command that it is sent.
	Serve bool
	// ServicesArgv replaces Argv for a [Shell]'s command that manages the services, which Box.Env must not disturb.
	ServicesArgv []string
	// HasServices is set if the box has services.
	HasServices bool
	// Stage is an empty host folder on which the new root is built.
	Stage string
	// Env is also the environment of the programs that set the box up, so it has nothing that a repository chose.
	Env    []string
	limits limits
}

type mountKind int

const (
	readOnly mountKind = iota
	writable
	// overlay is writable, and also shows the files of its Lower folders, which never change.
	overlay
	symlink
	// maskFolder and maskFile hide a path that lies inside a visible folder.
	maskFolder
	maskFile
)

// mount is one path that a box sees. A backend that cannot mount reads it as an access rule for the path At,
// which is then the same as From.
type mount struct {
	Kind mountKind
	At   string
	// From is the path on the host, or the target of a symlink.
	From string
	// Lower lists an overlay's read-only folders, topmost first.
	Lower []string
	// Work is the folder that the kernel needs for an overlay's own use.
	Work string
}

func (m mount) masks() bool { return m.Kind == maskFolder || m.Kind == maskFile }

// normalize returns b with real paths. It also makes the working folder accessible, whatever mode the last
// command gave it.
func (b Box) normalize() (Box, error) {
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

// prepare creates the box's folders, and returns the plan for running c in them.
func (s *Sandbox) prepare(ctx context.Context, b Box, c Command, overlays, copyClones bool) (plan, error) {
	b, err := b.normalize()
	if err != nil {
		return plan{}, err
	}
	private := func(name string) string { return filepath.Join(b.Private, name) }

	p := plan{Network: c.Network, Stage: private("root"), limits: s.limits}
	folders := []string{p.Stage}
	// place adds a mount, and returns the path at which the command finds it.
	place := func(m mount) string {
		if !s.driver.canMount {
			m.At = m.From
		}
		p.Mounts = append(p.Mounts, m)
		return m.At
	}
	p.Dir = place(mount{Kind: writable, At: workDirInside, From: b.Dir})
	home := place(mount{Kind: writable, At: homeInside, From: private("home")})
	script := place(mount{Kind: readOnly, At: scriptInside, From: private("script")})
	temporary := map[string]string{}
	for at, name := range tempFolders {
		temporary[at] = place(mount{Kind: writable, At: at, From: private(name)})
		folders = append(folders, private(name))
	}

	env := s.host.environment(home, temporary["/tmp"], c.Network)
	links := map[string]string{}
	read := slices.Clone(b.Read)
	for _, cache := range s.host.caches {
		if !overlays {
			cache.copySeed(b)
		}
		if !overlays || cache.Host == "" {
			cache.linkInstalls(b)
		}
		m := cache.mount(b, overlays)
		at := place(m)
		folders = append(folders, m.From, cmp.Or(m.Work, m.From))
		switch {
		case cache.Host == "" || overlays:
			// The host's cache is missing, or the overlay already shows it.
		case s.Backend() == None:
			at = cache.Host
		case cache.UseAsMirror != nil:
			read = append(read, cache.UseAsMirror(cache.Host, spec.Env(env)))
		}
		if cache.Variable != "" {
			env[cache.Variable] = at
		}
		if cache.Link != "" {
			links[cache.Link] = at
		}
	}
	if s.Backend() != None {
		maps.Copy(env, confinedEnv)
	}
	if err := s.addClones(ctx, &p, env, b, overlays && !copyClones); err != nil {
		return plan{}, err
	}
	// The checkout's own folders come last, or a model could replace a test runner with a program of its own.
	path := append([]string{env["PATH"]}, b.Bins...)
	for _, entry := range s.host.checkoutPath {
		path = append(path, filepath.Join(p.Dir, entry))
	}
	env["PATH"] = strings.Join(path, ":")
	p.Env = env.list()
	servicesDir := ""
	if b.Services != nil && !c.Network {
		if err := resetServicesFolder(private("services"), b.Services.Script); err != nil {
			return plan{}, err
		}
		servicesDir = place(mount{Kind: writable, At: servicesInside, From: private("services")})
		p.HasServices = true
	}
	if err := s.addArgv(&p, b, c, script, servicesDir); err != nil {
		return plan{}, err
	}

	view := s.host.view
	if c.Network {
		view = s.host.onlineView
	}
	p.Mounts = arrangeMounts(slices.Concat(view.with(read).withoutCorpora(b.Clones).mounts(), p.Mounts))

	err = cmp.Or(
		makeFolders(folders...),
		makeHome(private("home"), s.host.homeFiles, links),
		replaceFile(private("script"), c.Script),
	)
	if err == nil {
		err = linkGrants(private("home"), s.host.homeGrants)
	}
	if err == nil && s.driver.canMount {
		err = clearMountPoints(b.Private, p.Mounts)
	}
	return p, err
}

// addArgv gives the plan the programs that run the script. Both paths are as the command sees them.
func (s *Sandbox) addArgv(p *plan, b Box, c Command, script, servicesDir string) error {
	env := b.Env
	if b.Services != nil && !b.startsServices(c) && (c.Network || !s.driver.canMount) {
		env = b.Services.EnvWithout
	}
	command, err := WithEnv(env, s.host.shell, script)
	if err != nil {
		return err
	}
	// The kernel's process limit is a backstop for the one that bob samples. It is higher because, outside a
	// namespace, it counts all of the user's threads.
	maxProcesses := 4 * s.limits.tasks
	start := []string{"/bin/sh", "-c", fmt.Sprintf(prelude, maxProcesses), "sh"}
	p.ServicesArgv = slices.Concat(start, []string{s.host.shell, script})
	if b.startsServices(c) {
		start = []string{
			"/bin/sh", "-c", fmt.Sprintf(servicesPrelude, maxProcesses, int(serviceTimeout.Seconds())), "sh",
			s.host.shell, filepath.Join(servicesDir, servicesScriptName), servicesDir,
		}
	}
	p.Argv = slices.Concat(start, command)
	return nil
}

// arrangeMounts sorts mounts with parents first, and drops those that would change nothing, since each mount costs
// time. Of two mounts at one path, the later wins.
func arrangeMounts(mounts []mount) []mount {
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
		// A mask matters only where the path would be visible, and a read-only mount or a link only where it
		// would not.
		if m.Kind == writable || m.Kind == overlay || m.masks() == visible {
			kept = append(kept, m)
		}
	}
	return kept
}

// replaceFile removes a file and writes a new one, because truncating a file makes ext4 flush it.
func replaceFile(path, text string) error {
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// clearMountPoints repairs the path to each mount point in a temporary or home folder. The last command could
// write there, and may have left a link that would redirect the mount to anywhere on the host.
func clearMountPoints(private string, mounts []mount) error {
	for _, m := range mounts {
		if rest, ok := strings.CutPrefix(m.At, homeInside+"/"); ok {
			if err := makeRealFolders(private, "home/"+rest); err != nil {
				return err
			}
		}
		for at, name := range tempFolders {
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

// makeRealFolders makes each component of path under dir a real, accessible folder, replacing whatever else is there.
func makeRealFolders(dir, path string) error {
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
