package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// CorpusClone is a clone that commands see in place of one of the user's live folders.
// A box may write to it, and no other box sees those writes.
type CorpusClone struct {
	// Dir is the clone on the host, which no command changes.
	Dir string
	// Of is the absolute path of the live folder.
	Of string
}

// addClones gives the box its own version of each clone, and sets the variables that name them. That version
// is an overlay if overlays are in use, and otherwise a copy. It never starts from the box's Seed, so every
// box sees the corpus unchanged.
func (s *Sandbox) addClones(ctx context.Context, p *plan, env environment, b Box, overlays bool) error {
	for i, c := range b.Clones {
		if !filepath.IsAbs(c.Of) || !exists(c.Dir) {
			return fmt.Errorf("the corpus %s needs an absolute path and a clone", c.Of)
		}
		if err := s.CheckCorpus(c.Of); err != nil {
			return err
		}
		c.Dir = realPath(c.Dir)
		c.Of = filepath.Clean(c.Of)
		own := filepath.Join(b.Private, "clones", fmt.Sprintf("%.8x", sha256.Sum256([]byte(c.Of))))
		from := filepath.Join(own, "copy", filepath.Base(c.Of))
		var err error
		switch {
		case exists(filepath.Dir(from)):
			// The box already has a copy, which may contain its writes.
		case overlays:
			from = filepath.Join(own, "merged")
			m := mount{Kind: overlay, At: from, From: filepath.Join(own, "upper"), Work: filepath.Join(own, "work"), Lower: []string{c.Dir}}
			p.Early = append(p.Early, m)
			err = makeFolders(m.At, m.From, m.Work)
		default:
			err = copyClone(ctx, c.Dir, from)
		}
		at := c.Of
		if !s.driver.canMount {
			at = from
			p.Mounts = append(p.Mounts, mount{Kind: writable, At: from, From: from})
		} else if err == nil {
			err = p.mountClone(from, s.host.clonePaths(c.Of))
		}
		if err != nil {
			return fmt.Errorf("the corpus %s: %w", c.Of, err)
		}
		env[corpusVariable(env, c.Of)] = at
		if i == 0 {
			env["BOB_CORPUS"] = at
		}
	}
	return nil
}

// CheckCorpus returns an error if a live folder contains a hidden path, which its clone would expose.
func (s *Sandbox) CheckCorpus(folder string) error {
	live := realPath(folder)
	for _, path := range s.host.view.hidden {
		if path != live && within(path, live) && exists(path) {
			return fmt.Errorf("the corpus %s contains %s, which commands must not see; name a narrower folder", folder, path)
		}
	}
	return nil
}

// clonePaths lists the paths at which a live folder's clone appears: its real path, and the same place under the
// box's home folder. Each is a mount, because find and similar tools do not follow a link.
func (h *host) clonePaths(live string) []string {
	places := []string{realPath(live)}
	for _, path := range []string{live, realPath(live)} {
		for _, home := range []string{h.userHome, realPath(h.userHome)} {
			if rest, ok := strings.CutPrefix(path, home+"/"); ok && h.userHome != "" {
				places = append(places, filepath.Join(homeInside, rest))
			}
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// mountClone mounts a clone at each of the places. It refuses a place that would cover another of the box's
// folders. It also refuses one inside the working folder or another clone, where a command could replace the
// mount point with a link and so redirect the next mount. The temporary and home folders are allowed, because
// clearMountPoints repairs them.
func (p *plan) mountClone(from string, places []string) error {
	for _, at := range places {
		for _, m := range p.Mounts {
			repaired := tempFolders[m.At] != "" || m.At == homeInside
			if within(m.At, at) || (within(at, m.At) && !repaired) {
				return fmt.Errorf("it overlaps %s, which is another corpus or a folder of the sandbox", m.At)
			}
		}
		p.Mounts = append(p.Mounts, mount{Kind: writable, At: at, From: from})
	}
	return nil
}

var notInVariable = regexp.MustCompile(`[^A-Z0-9]`)

// corpusVariable returns the name of the variable that points to a clone. If the name is taken, a number is
// added.
func corpusVariable(env environment, live string) string {
	base := "BOB_CORPUS_" + notInVariable.ReplaceAllString(strings.ToUpper(filepath.Base(live)), "_")
	name := base
	for n := 2; env[name] != ""; n++ {
		name = fmt.Sprint(base, "_", n)
	}
	return name
}

// copyClone copies a clone to the path to. The parent of to is renamed into place, so if it exists, the copy
// is complete.
func copyClone(ctx context.Context, from, to string) error {
	draft := filepath.Dir(to) + ".new"
	if err := cmp.Or(Remove(draft), makeFolders(draft)); err != nil {
		return err
	}
	if err := cp(ctx, "-pPR", from, filepath.Join(draft, filepath.Base(to))); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Dir(to))
}
