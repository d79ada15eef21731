package workspace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"path"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// watcher uses inotify to record what any process opens in a set of folders.
type watcher struct {
	fd      int
	folders map[int32]string
}

func newWatcher(top string, folders []string) (watcher, error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return watcher{}, err
	}
	w := watcher{fd, map[int32]string{}}
	for _, name := range folders {
		id, err := unix.InotifyAddWatch(fd, filepath.Join(top, name), unix.IN_OPEN)
		if err != nil {
			w.close()
			return watcher{}, err
		}
		w.folders[int32(id)] = name
	}
	return w, nil
}

// opened returns the files and folders that were opened since it was last called.
func (w watcher) opened() (map[string]bool, error) {
	names := map[string]bool{}
	buffer := make([]byte, 64<<10)
	for {
		n, err := unix.Read(w.fd, buffer)
		if errors.Is(err, unix.EAGAIN) {
			return names, nil
		} else if err != nil {
			return nil, err
		}
		for rest := buffer[:n]; len(rest) > 0; {
			var e unix.InotifyEvent
			size, err := binary.Decode(rest, binary.NativeEndian, &e)
			if err != nil || e.Mask&unix.IN_Q_OVERFLOW != 0 {
				return nil, errors.New("more files were opened than inotify could record")
			}
			name := bytes.TrimRight(rest[size:][:e.Len], "\x00")
			names[path.Join(w.folders[e.Wd], string(name))] = true
			rest = rest[size+int(e.Len):]
		}
	}
}

func (w watcher) close() { _ = unix.Close(w.fd) }
