package corpus

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// Folder is a live folder that can only be read, and that no path or link leads out of.
type Folder struct{ root *os.Root }

// OpenFolder opens the folder at path.
func OpenFolder(path string) (Folder, error) {
	root, err := os.OpenRoot(path + "/") // the slash refuses a pipe, on which opening would wait
	return Folder{root}, err
}

// Close lets go of the folder.
func (f Folder) Close() error { return f.root.Close() }

// Lstat describes a file, or a link itself.
func (f Folder) Lstat(name string) (fs.FileInfo, error) { return f.root.Lstat(name) }

// Open opens a plain file or a folder, and never waits on anything else.
func (f Folder) Open(name string) (fs.File, error) {
	const flags = os.O_RDONLY | syscall.O_NONBLOCK
	file, err := f.root.OpenFile(name, flags|keepAtime, 0)
	if errors.Is(err, syscall.EPERM) { // only its owner may keep the access time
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

// readOnly hides the methods, such as Chmod, that need no right to write.
type readOnly struct{ fs.ReadDirFile }

// Stamp is what changes whenever a file is written or replaced, and when that last happened.
func Stamp(info fs.FileInfo) (string, time.Time) {
	s := info.Sys().(*syscall.Stat_t)
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), ctime(s), s.Ino), time.Unix(0, ctime(s))
}
