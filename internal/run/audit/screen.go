package audit

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"io"
	"net/url"
	"slices"
	"sync"

	"bob/internal/base/proc"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/evidence/screen"
	"bob/internal/evidence/screen/driver"
	"bob/internal/evidence/screen/driver/chromium"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/workspace"
	"bob/internal/workspace/sandbox"
)

// checkScreen has a model try to reach the goal of a screen criterion in the commit's app.
// index is the criterion's position in the sprint's done list.
func (s session) checkScreen(ctx context.Context, index int) (result, error) {
	task, err := s.newScreenSession(ctx, index)
	if err != nil {
		return result{}, err
	}
	trace, err := screen.ReadTrace(ctx, s.Log, task.Name)
	if err == nil && trace.Outcome == "" {
		trace, err = s.driveApp(ctx, task, s.Sprint.Done[index].App)
	}

	evidence := journal.Evidence{Index: index, State: journal.False, Reason: trace.FailureSummary()}
	if trace.Task.Goal != "" {
		evidence.Trace = task.Name
	}
	// An app that does not start or answer makes the criterion false, so that the worker hears of it. Other errors halt the audit.
	exit, exited := errors.AsType[chromium.ExitError](err)
	_, unreachable := errors.AsType[screen.UnreachableError](err)
	switch {
	case ctx.Err() != nil:
		return result{}, ctx.Err()
	case exited:
		evidence.Reason = "the app could not be tried: " + exit.Output
	case unreachable, errors.Is(err, chromium.ErrHung):
		evidence.Reason = "the app could not be tried: " + err.Error()
	case err != nil:
		return result{}, err
	case trace.Outcome == journal.GoalReached:
		evidence.State = journal.Verified
		evidence.Reason = fmt.Sprintf("after %s, the screen showed “%s”", text.Count(len(trace.Steps), "step"), trace.Quote)
		return result{critics: []journal.ModelRef{trace.Judge}, criteria: []journal.Evidence{evidence}}, nil
	}
	return result{criteria: []journal.Evidence{evidence}}, nil
}

// newScreenSession describes the screen task of a criterion. Its driver is not opened yet.
func (s session) newScreenSession(ctx context.Context, index int) (*screen.Session, error) {
	router, ok := s.Models.(*route.Router)
	if !ok {
		return nil, fmt.Errorf("a screen criterion needs a *route.Router, and the audit has a %T", s.Models)
	}
	criterion := s.Sprint.Done[index]
	tree, err := s.workspace().Tree(ctx, s.commit)
	if err != nil {
		return nil, err
	}
	// The trace is named after the files and the criterion, so that the same files always get the same verdict.
	hash := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %d", tree, s.excludedFamilies, criterion, index))
	task := journal.ScreenTask{
		Goal:      criterion.Text,
		URL:       criterion.App.URL,
		Width:     1280,
		Height:    800,
		Scale:     1,
		Actions:   screen.DefaultMaxActions,
		PerMinute: 10 * screen.DefaultActionsPerMinute,
	}
	// The app and the browser share one box and its network, which are thrown away. So no action needs the user's approval.
	for _, risk := range append(slices.Clip(driver.Permittable), driver.Repeat) {
		task.Permit = append(task.Permit, string(risk))
	}
	return &screen.Session{
		ScreenTask: task,
		Deps:       s.Screens,
		Models:     router,
		Log:        s.Log,
		Authors:    s.excludedFamilies,
		Name:       fmt.Sprintf("%s/screen/%x", s.Sprint.ID, hash[:6]),
	}, nil
}

// hostPortsMu lets only one app run at a time where the sandbox gives a box no network of its own, so that ports do not clash.
var hostPortsMu sync.Mutex

// driveApp starts the app and a browser in a throwaway checkout, and runs the screen task on them.
func (s session) driveApp(ctx context.Context, task *screen.Session, app board.App) (_ screen.Trace, err error) {
	if !s.Pool.Sandbox.HasFixedPaths() {
		hostPortsMu.Lock()
		defer hostPortsMu.Unlock()
	}
	lazy := s.newCheckout()
	defer func() { err = errors.Join(err, lazy.close()) }()
	checkout, err := lazy.openWithSetup(ctx)
	if err != nil {
		return screen.Trace{}, err
	}
	origins, err := chromium.ParseOrigins(app.URL)
	if err != nil {
		return screen.Trace{}, err
	}
	task.Driver, err = chromium.Open(ctx, chromium.Options{
		Origins:   origins,
		Size:      image.Pt(task.Width, task.Height),
		Scale:     task.Scale,
		Downloads: "/tmp",
		Shell: func(ctx context.Context, browser string, stdin io.Reader, stdout io.Writer) (proc.Result, error) {
			return checkout.Run(ctx, sandbox.Command{Script: startAppScript(app) + browser, Stdin: stdin, Stdout: stdout})
		},
	})
	if err != nil {
		return screen.Trace{}, err
	}
	defer task.Driver.Close()
	return task.Run(ctx)
}

// startAppScript returns a shell script that starts the app, and waits until it listens on its port.
// The script fails if the port is open beforehand, because the browser would then test some other program.
func startAppScript(app board.App) string {
	// The URL was validated when the board was read.
	u, _ := url.Parse(app.URL)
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
