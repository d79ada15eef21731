package git

import (
	"context"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// FS returns the files of a commit of the user's repository, without checking them out. An empty commit has no files.
// A link is followed if it stays inside the commit. A submodule is an empty folder.
func (u UserRepo) FS(ctx context.Context, commit string) (fs.FS, error) {
	g := isolated(u.GitDir)
	c := &commitFS{
		files:    map[string]File{".": {Path: ".", Mode: folderMode}},
		children: map[string][]string{},
		contents: map[string]string{},
		readBlob: func(id string) (string, error) { return g.run(ctx, "", "cat-file", "blob", id) },
	}
	if commit == "" {
		return c, nil
	}
	entries, err := g.list(ctx, "ls-tree", "-r", "-t", "-z", "--full-tree", "--end-of-options", commit)
	for _, entry := range entries {
		meta, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(meta)
		if fs.ValidPath(name) && name != "." {
			c.files[name] = File{Path: name, Mode: Mode(fields[0]), ID: fields[2]}
			c.children[path.Dir(name)] = append(c.children[path.Dir(name)], name)
		}
	}
	return c, err
}

const (
	folderMode Mode = "040000"
	// maxLinks limits the links that one path may lead through, since links can form a cycle.
	maxLinks = 16
)

// commitFS lists a commit's files at once, and reads each when it is first needed. It is not safe for concurrent use.
type commitFS struct {
	files map[string]File
	// children has the paths of the entries of each folder.
	children map[string][]string
	contents map[string]string
	readBlob func(id string) (string, error)
}

func (c *commitFS) read(f File) (string, error) {
	if content, known := c.contents[f.ID]; known {
		return content, nil
	}
	content, err := c.readBlob(f.ID)
	if err == nil {
		c.contents[f.ID] = content
	}
	return content, err
}

// find returns the file or folder that a path leads to.
func (c *commitFS) find(name string) (File, error) {
	if !fs.ValidPath(name) {
		return File{}, fs.ErrInvalid
	}
	found := c.files["."]
	links := 0
	for parts := strings.Split(name, "/"); len(parts) > 0; {
		next, exists := c.files[path.Join(found.Path, parts[0])]
		parts = parts[1:]
		if !exists {
			return File{}, fs.ErrNotExist
		}
		if next.Mode != Link {
			found = next
			continue
		}
		target, err := c.read(next)
		if err != nil {
			return File{}, err
		}
		links++
		if links > maxLinks || path.IsAbs(target) {
			return File{}, fs.ErrNotExist
		}
		parts = append(strings.Split(target, "/"), parts...)
	}
	return found, nil
}

// Stat implements [fs.StatFS], so that looking for a file does not read it.
func (c *commitFS) Stat(name string) (fs.FileInfo, error) {
	f, err := c.find(name)
	if err != nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	return commitEntry{c, f, path.Base(name)}, nil
}

// Open implements [fs.FS].
func (c *commitFS) Open(name string) (fs.File, error) {
	f, err := c.find(name)
	var content string
	if err == nil && f.Mode.Regular() {
		content, err = c.read(f)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	opened := &commitFile{Reader: strings.NewReader(content), info: commitEntry{c, f, path.Base(name)}}
	for _, child := range c.children[f.Path] {
		opened.unread = append(opened.unread, fs.FileInfoToDirEntry(commitEntry{c, c.files[child], path.Base(child)}))
	}
	return opened, nil
}

// commitEntry is the [fs.FileInfo] of a file or folder of a commit.
type commitEntry struct {
	commit *commitFS
	file   File
	name   string
}

func (e commitEntry) Name() string     { return e.name }
func (e commitEntry) IsDir() bool      { return e.Mode().IsDir() }
func (commitEntry) ModTime() time.Time { return time.Time{} }
func (commitEntry) Sys() any           { return nil }

func (e commitEntry) Size() int64 {
	if e.IsDir() {
		return 0
	}
	content, _ := e.commit.read(e.file) // Open reports a file that cannot be read.
	return int64(len(content))
}

func (e commitEntry) Mode() fs.FileMode {
	switch {
	case e.file.Mode == Link:
		return fs.ModeSymlink | 0o777
	case e.file.Mode == Plain:
		return 0o644
	case e.file.Mode.Regular():
		return 0o755
	}
	return fs.ModeDir | 0o755
}

// commitFile is an open file or folder of a commit.
type commitFile struct {
	io.Reader
	info   commitEntry
	unread []fs.DirEntry
}

func (f *commitFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (*commitFile) Close() error                 { return nil }

// ReadDir implements [fs.ReadDirFile].
func (f *commitFile) ReadDir(n int) ([]fs.DirEntry, error) {
	switch {
	case !f.info.IsDir():
		return nil, &fs.PathError{Op: "readdir", Path: f.info.file.Path, Err: fs.ErrInvalid}
	case n > 0 && len(f.unread) == 0:
		return nil, io.EOF
	case n <= 0 || n > len(f.unread):
		n = len(f.unread)
	}
	entries := slices.Clone(f.unread[:n])
	f.unread = f.unread[n:]
	return entries, nil
}
