package audit

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"io"
	"net/url"
	"sync"

	"bob/internal/base/proc"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/evidence/screen"
	"bob/internal/evidence/screen/driver"
	"bob/internal/evidence/screen/driver/chromium"
	"bob/internal/record/journal"
	"bob/internal/workspace"
	"bob/internal/workspace/sandbox"
)

// hostPorts is held while an app is served without a network of its own.
var hostPorts sync.Mutex

// try has a driver reach a criterion's goal in the commit's app. The app and the browser
// share one box and its network, which are thrown away, so no action needs a person's leave.
func (h hearing) try(ctx context.Context, index int) (part, error) {
	c := h.Sprint.Done[index]
	tree, err := h.Pool.Clone.Tree(ctx, h.commit)
	if err != nil {
		return part{}, err
	}
	id := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %d", tree, h.barred, c, index)) // so that the same files get the same verdict
	s := &screen.Session{Deps: h.Screens, Models: h.Models, Log: h.Log, Authors: h.barred, Name: fmt.Sprintf("%s/screen/%x", h.Sprint.ID, id[:6]),
		ScreenTask: journal.ScreenTask{Goal: c.Text, URL: c.App.URL, Width: 1280, Height: 800, Scale: 1, Actions: screen.DefaultMaxActions, PerMinute: 10 * screen.DefaultActionsPerMinute}}
	for _, risk := range append(driver.Permittable, driver.Repeat) {
		s.Permit = append(s.Permit, string(risk))
	}
	t, err := screen.Read(ctx, h.Log, s.Name)
	if err == nil && t.Outcome == "" {
		t, err = h.visit(ctx, s, c.App)
	}

	e := journal.Evidence{Index: index, State: journal.False, Reason: t.FailureSummary()}
	if t.Errand.Goal != "" {
		e.Trace = s.Name
	}
	ended, died := errors.AsType[chromium.ExitError](err)
	_, unreachable := errors.AsType[screen.UnreachableError](err)
	switch {
	case ctx.Err() != nil:
		return part{}, ctx.Err()
	case died:
		e.Reason = "the app could not be tried: " + ended.Output
	case unreachable, errors.Is(err, chromium.ErrHung):
		e.Reason = "the app could not be tried: " + err.Error()
	case err != nil:
		return part{}, err
	case t.Outcome == journal.GoalReached:
		e.State = journal.Verified
		e.Reason = fmt.Sprintf("after %s, the screen showed “%s”", text.Count(len(t.Steps), "step"), t.Quote)
		return part{critics: []journal.ModelRef{t.Judge}, criteria: []journal.Evidence{e}}, nil
	}
	return part{criteria: []journal.Evidence{e}}, nil
}

func (h hearing) visit(ctx context.Context, s *screen.Session, app board.App) (t screen.Trace, err error) {
	if !h.Pool.Sandbox.HasFixedPaths() {
		hostPorts.Lock()
		defer hostPorts.Unlock()
	}
	desk := &desk{hearing: h}
	defer func() { err = errors.Join(err, desk.close()) }()
	site, err := desk.ready(ctx)
	if err != nil {
		return t, err
	}
	origins, err := chromium.ParseOrigins(app.URL)
	if err != nil {
		return t, err
	}
	s.Driver, err = chromium.Open(ctx, chromium.Options{Origins: origins, Size: image.Pt(s.Width, s.Height), Scale: s.Scale, Downloads: "/tmp",
		Shell: func(ctx context.Context, browser string, stdin io.Reader, stdout io.Writer) (proc.Result, error) {
			return site.Run(ctx, sandbox.Command{Script: serving(app) + browser, Stdin: stdin, Stdout: stdout})
		}})
	if err != nil {
		return t, err
	}
	defer s.Driver.Close()
	return s.Run(ctx)
}

// serving starts the app, and waits for its port. One that is open already would be some other app's.
func serving(app board.App) string {
	u, _ := url.Parse(app.URL) // the board has checked it
	return fmt.Sprintf(`up() { (: </dev/tcp/%[1]s/%[2]s) 2>/dev/null; }
if up; then echo "something else listens on port %[2]s" >&2; exit 1; fi
bash -c %[3]s </dev/null >&2 &
app=$!
until up; do
	if ! kill -0 $app 2>/dev/null && ! wait $app; then echo "it ended before it listened on port %[2]s" >&2; exit 1; fi
	if ((SECONDS > 120)); then echo "nothing listened on port %[2]s within two minutes" >&2; exit 1; fi
	sleep 0.1
done
`, u.Hostname(), u.Port(), text.ShellQuote(workspace.Script(app.Start).Script))
}
