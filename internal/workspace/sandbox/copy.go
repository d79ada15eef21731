package sandbox

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bob/internal/base/proc"
)

// WritableParts lists the parts of a box's Private folder that commands write to, with the caches apart from
// the rest. A new box that is given copies of them continues from this box's state.
func (b Box) WritableParts() (own, caches []string) {
	find := func(patterns ...string) (names []string) {
		for _, pattern := range patterns {
			found, _ := fs.Glob(os.DirFS(b.Private), pattern) // The patterns are well formed.
			names = append(names, found...)
		}
		return names
	}
	patterns := append(slices.Collect(maps.Values(tempFolders)), "home", "clones/*/upper", "clones/*/copy")
	return find(patterns...), find("cache")
}

// Copy copies the named files and folders to the same names in another folder, keeping their modes and times.
// A link is copied as a link. The caller must make sure that no parent folder of a name is a link, since that
// would be followed.
func Copy(ctx context.Context, from, to string, names []string) error {
	byFolder := map[string][]string{}
	for _, name := range names {
		into := filepath.Join(to, filepath.Dir(name))
		byFolder[into] = append(byFolder[into], filepath.Join(from, name))
	}
	for into, paths := range byFolder {
		if err := os.MkdirAll(into, 0o755); err != nil {
			return err
		}
		for some := range slices.Chunk(paths, 200) {
			if err := cp(ctx, slices.Concat([]string{"-a"}, some, []string{into})...); err != nil {
				return err
			}
		}
	}
	return nil
}

func cp(ctx context.Context, args ...string) error {
	r, err := proc.Run(ctx, proc.Cmd{Path: "cp", Args: args, Timeout: time.Hour, MaxOutput: 1000})
	if err == nil && !r.OK() {
		err = fmt.Errorf("cp exited with %d: %s", r.Exit, strings.TrimSpace(r.Output))
	}
	return err
}
