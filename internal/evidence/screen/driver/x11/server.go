package x11

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"bob/internal/evidence/screen/driver"
)

const (
	connectTimeout = 10 * time.Second
	// cleanupTimeout is how long an operation may take to undo its changes after its context has ended.
	cleanupTimeout = 3 * time.Second
	retryInterval  = 100 * time.Millisecond

	xvfbHint = "`apt install xvfb`, run `Xvfb :1`, and start the program with DISPLAY=:1"
)

func init() { xgb.Logger.SetOutput(io.Discard) }

// server is a connection to an X server.
type server struct {
	conn  *xgb.Conn
	setup *xproto.SetupInfo
	root  xproto.Window
	// probe is a window of ours that is never mapped. Trying to grab input for it reveals other programs' grabs.
	probe xproto.Window

	wmState, netWMName xproto.Atom

	// grabMu serialises grabs of the server, because they do not nest.
	grabMu sync.Mutex
}

func connect(display string) (*server, error) {
	if display == "" {
		return nil, driver.MissingError("there is no X display, and Wayland is not supported: set DISPLAY, or " + xvfbHint)
	}
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	s, err := await(ctx, func() (*server, error) {
		conn, err := xgb.NewConnDisplay(display)
		if err != nil {
			return nil, err
		}
		go discardEvents(conn)
		s := &server{conn: conn, setup: xproto.Setup(conn)}
		if err := errors.Join(s.prepare(), ctx.Err()); err != nil {
			s.Close()
			return nil, err
		}
		return s, nil
	})
	if err != nil {
		return nil, driver.MissingError(fmt.Sprintf("cannot use X display %s (%v); for one of your own, %s", display, err,
			xvfbHint))
	}
	return s, nil
}

// discardEvents drains the connection's events. Every client is told of changes to the keymap, and the library stalls
// once its queue is full.
func discardEvents(conn *xgb.Conn) {
	for {
		if event, err := conn.WaitForEvent(); event == nil && err == nil {
			return
		}
	}
}

// prepare checks that the server is supported, and creates the atoms and the probe.
func (s *server) prepare() error {
	if s.conn.DefaultScreen < 0 || s.conn.DefaultScreen >= len(s.setup.Roots) {
		return errors.New("it has no such screen")
	}
	screen := s.setup.DefaultScreen(s.conn)
	s.root = screen.Root
	switch {
	case s.enableExtension("XWAYLAND"):
		return errors.New("it is part of Wayland, which is not supported")
	case !s.enableExtension("XTEST"):
		return errors.New("it lacks the XTEST extension")
	case !s.enableExtension("SHAPE"):
		return errors.New("it lacks the SHAPE extension")
	case screen.RootDepth != 24 || s.setup.ImageByteOrder != xproto.ImageOrderLSBFirst:
		return errors.New("its colour is not 24-bit little-endian")
	}
	for name, atom := range map[string]*xproto.Atom{"WM_STATE": &s.wmState, "_NET_WM_NAME": &s.netWMName} {
		reply, err := xproto.InternAtom(s.conn, false, uint16(len(name)), name).Reply()
		if err != nil {
			return err
		}
		*atom = reply.Atom
	}
	var err error
	s.probe, err = xproto.NewWindowId(s.conn)
	if err != nil {
		return err
	}
	return xproto.CreateWindowChecked(s.conn, 0, s.probe, s.root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0, 0, nil).Check()
}

// enableExtension reports whether the server has an extension, and enables it. It replaces the library's Init
// functions, which write to global maps that other connections read.
func (s *server) enableExtension(extension string) bool {
	reply, err := xproto.QueryExtension(s.conn, uint16(len(extension)), extension).Reply()
	if err != nil || !reply.Present {
		return false
	}
	s.conn.Extensions[extension] = reply.MajorOpcode
	return true
}

// Close disconnects, and leaves the display's programs running.
func (s *server) Close() { s.conn.Close() }

// withServerGrab runs f while the server serves no other client, so that the stack that f receives stays accurate. It
// does not run f if ctx has ended.
func (d *Desktop) withServerGrab(ctx context.Context, f func(stack) error) error {
	d.grabMu.Lock()
	defer d.grabMu.Unlock()
	xproto.GrabServer(d.conn)
	defer xproto.UngrabServer(d.conn)
	all, err := d.readStack()
	if err != nil {
		return fmt.Errorf("list the display's windows: %w", err)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return f(all)
}

// retryCheck repeats a check, each time under a grab, while it returns a refusal and retryTimeout has not passed. That
// gives the window manager time to catch up.
func (d *Desktop) retryCheck(ctx context.Context, check func(stack) error) error {
	for deadline := time.Now().Add(d.retryTimeout); ; time.Sleep(retryInterval) {
		if err := d.withServerGrab(ctx, check); !isRefusal(err) || time.Now().After(deadline) {
			return err
		}
	}
}

// await runs f, and abandons it cleanupTimeout after ctx ends. The library would wait for ever on a server that does
// not answer.
func await[T any](ctx context.Context, f func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = f()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return value, err
	case <-time.After(cleanupTimeout):
		return none, fmt.Errorf("the X server does not answer: %w", ctx.Err())
	}
}
