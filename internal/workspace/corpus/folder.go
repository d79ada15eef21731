package corpus

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// Folder gives read-only access to a live folder. No path or link can lead out of it.
type Folder struct{ root *os.Root }

// OpenFolder opens the folder at path.
func OpenFolder(path string) (Folder, error) {
	// The slash makes opening a named pipe fail, where it would otherwise block.
	root, err := os.OpenRoot(path + "/")
	return Folder{root}, err
}

// Close closes the folder.
func (f Folder) Close() error { return f.root.Close() }

// Lstat describes a file, or a link itself.
func (f Folder) Lstat(name string) (fs.FileInfo, error) { return f.root.Lstat(name) }

// Open opens a regular file or a folder, keeping its access time if it can. It refuses anything else without
// blocking.
func (f Folder) Open(name string) (fs.File, error) {
	const flags = os.O_RDONLY | syscall.O_NONBLOCK
	file, err := f.root.OpenFile(name, flags|keepAtime, 0)
	if errors.Is(err, syscall.EPERM) { // Only a file's owner may keep its access time.
		file, err = f.root.OpenFile(name, flags, 0)
	}
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || info.Mode().Type()&^fs.ModeDir != 0 {
		return nil, errors.Join(&fs.PathError{Op: "open", Path: name, Err: errors.New("not a plain file")}, file.Close())
	}
	return readOnly{file}, nil
}

// readOnly hides the methods of [os.File], such as Chmod, that could change a file even though it is open
// only for reading.
type readOnly struct{ fs.ReadDirFile }

// Stamp returns a text that changes whenever the file is written or replaced, and the time at which that last
// happened.
func Stamp(info fs.FileInfo) (string, time.Time) {
	s := info.Sys().(*syscall.Stat_t)
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), ctime(s), s.Ino), time.Unix(0, ctime(s))
}
