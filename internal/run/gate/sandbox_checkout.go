package gate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/bmatcuk/doublestar/v4"

	"bob/internal/lang"
	"bob/internal/lang/testreport"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

// maxReportBytes limits the total size of the test reports of one run of the suite.
const maxReportBytes = 256 << 20

// sandboxCheckout is the real checkout: a folder on disk, whose commands run in the sandbox.
// Those commands may have left links in the folder, so it is only ever opened as an [os.Root].
type sandboxCheckout struct{ *workspace.Checkout }

// Restore leaves lock files as they are, because setup may rightly have brought one up to date.
func (c sandboxCheckout) Restore(ctx context.Context) error {
	status, err := c.Status(ctx)
	if err != nil {
		return err
	}
	return c.Discard(ctx, git.Status{Tracked: status.Tracked}.Without(lang.IsLock))
}

// CopyIn copies only regular files, and replaces whatever is at their paths.
func (c sandboxCheckout) CopyIn(dir string, files fs.FS) error {
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := fs.Stat(files, name)
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		target := path.Join(dir, name)
		if err := errors.Join(root.MkdirAll(path.Dir(target), 0o755), root.RemoveAll(target)); err != nil {
			return err
		}
		return root.WriteFile(target, content, info.Mode().Perm())
	})
}

func (c sandboxCheckout) RemoveReports(pattern string) error {
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range findReports(root, pattern) {
		if err := root.Remove(name); err != nil {
			return err
		}
	}
	return nil
}

func (c sandboxCheckout) ReadReports(pattern string) ([][]byte, error) {
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var reports [][]byte
	var totalBytes int64
	for _, name := range findReports(root, pattern) {
		info, err := root.Stat(name)
		if err != nil {
			return nil, err
		}
		totalBytes += info.Size()
		if !info.Mode().IsRegular() || totalBytes > maxReportBytes {
			return nil, fmt.Errorf("%s is too large, or is not a plain file", name)
		}
		content, err := root.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if testreport.IsJSON(content) {
			// Such a report names files by their absolute paths, which may differ from checkout to checkout.
			content = bytes.ReplaceAll(content, []byte(`"`+c.SandboxPath()+"/"), []byte(`"`))
		}
		reports = append(reports, content)
	}
	return reports, nil
}

func findReports(root *os.Root, pattern string) []string {
	if pattern == "" {
		return nil
	}
	// The only error is a bad pattern, which loading the board has ruled out.
	names, _ := doublestar.Glob(root.FS(), path.Clean(pattern), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	return names
}
