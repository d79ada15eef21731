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

// CorpusClone stands in for a live folder. Each box has its own writes to it.
type CorpusClone struct {
	Dir string // the clone on the host, which no command changes
	Of  string // the live folder's absolute path
}

// addClones gives the box its own version of each clone, in a folder on the host
// that is an overlay if layered, or else a copy. Seed is never looked at.
func (s *Sandbox) addClones(ctx context.Context, p *plan, env environment, b Box, layered bool) error {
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
		case exists(filepath.Dir(from)): // the box keeps the copy that it has
		case layered:
			from = filepath.Join(own, "merged")
			m := mount{Kind: overlay, At: from, From: filepath.Join(own, "upper"), Work: filepath.Join(own, "work"), Lower: []string{c.Dir}}
			p.Early = append(p.Early, m)
			err = makeFolders(m.At, m.From, m.Work)
		default:
			err = copyClone(ctx, c.Dir, from)
		}
		at := c.Of
		if !s.driver.mounts {
			at = from
			p.Mounts = append(p.Mounts, mount{Kind: writable, At: from, From: from})
		} else if err == nil {
			err = p.mountClone(from, s.host.places(c.Of))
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

// CheckCorpus refuses a live folder whose clone would show what is hidden.
func (s *Sandbox) CheckCorpus(folder string) error {
	live := realPath(folder)
	for _, path := range s.host.view.hidden {
		if path != live && within(path, live) && exists(path) {
			return fmt.Errorf("the corpus %s holds %s, which commands must not see; name a narrower folder", folder, path)
		}
	}
	return nil
}

// places lists where a live folder's clone appears. Each is a mount, since a
// link would stop find and other walkers at the door.
func (h *host) places(live string) []string {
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

// mountClone refuses to put a mount point in the lane or in a clone, where a
// command could swap it for a link, or to cover another of the box's folders.
func (p *plan) mountClone(from string, places []string) error {
	for _, at := range places {
		for _, m := range p.Mounts {
			if cleared := scratch[m.At] != "" || m.At == homeInside; within(m.At, at) || within(at, m.At) && !cleared {
				return fmt.Errorf("it overlaps %s, which is another corpus or a folder of the sandbox", m.At)
			}
		}
		p.Mounts = append(p.Mounts, mount{Kind: writable, At: at, From: from})
	}
	return nil
}

var notInVariable = regexp.MustCompile(`[^A-Z0-9]`)

// corpusVariable names a clone's variable. A name that is taken gets a number.
func corpusVariable(env environment, live string) string {
	base := "BOB_CORPUS_" + notInVariable.ReplaceAllString(strings.ToUpper(filepath.Base(live)), "_")
	name := base
	for n := 2; env[name] != ""; n++ {
		name = fmt.Sprint(base, "_", n)
	}
	return name
}

// copyClone makes to, and the folder around it, appear whole or not at all.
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
