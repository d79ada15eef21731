package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/eventlog"
	"bob/internal/report/query"
	"bob/internal/report/status"
	"bob/internal/run/control"
	"bob/internal/workspace/home"
)

// runWithProgress executes a run while showing its progress, and returns how it ended. The display only reads
// the journal, so a stuck terminal cannot hold the run up.
func runWithProgress(ctx context.Context, h *home.Home, execution *control.Execution) (status.Run, error) {
	ran := make(chan error, 1)
	go func() { ran <- execution.Run(ctx) }()

	// The display outlives ctx, so that it shows how a stopped run ends.
	view := context.WithoutCancel(ctx)
	screen := newDisplay(os.Stderr, func() (status.Run, error) { return query.Status(view, h, execution.ID) })
	screen.print(bold.Render("Run "+execution.ID) + "\n")
	var formatter eventlog.Formatter
	run := state.Fold(execution.ID, nil)
	shown := query.Events(view, h, query.EventOptions{Run: execution.ID, Follow: true}, func(entries []journal.Entry) error {
		var p page
		for _, e := range entries {
			run.Apply(e)
			if line, ok := formatter.Format(e); ok && e.Seq > execution.Seq {
				p.event(line)
			}
		}
		screen.print(p.String())
		screen.update(run)
		return nil
	})
	screen.close()
	if err := errors.Join(<-ran, shown); err != nil {
		return status.Run{}, err
	}
	// The last notifications are sent after the run's lock is released, and the user should see if one fails.
	if err := query.Events(view, h, query.EventOptions{Run: execution.ID}, func(entries []journal.Entry) error {
		for _, e := range entries {
			if e.Seq > run.Seq && e.Kind == (journal.Warned{}).Kind() {
				printEvents(&formatter)(e)
			}
		}
		return nil
	}); err != nil {
		return status.Run{}, err
	}
	return query.Status(view, h, execution.ID)
}

func (p *page) event(l eventlog.Line) {
	sprint := ""
	if l.Sprint != "" {
		sprint = bold.Render(l.Sprint+":") + " "
	}
	p.linef("%s %s%s", paint(eventlog.Quiet, l.At.Format(time.TimeOnly)), sprint, paint(l.Tone, l.Text))
	p.quote("         ", l.Detail)
}

// printEvents returns a function that prints each event of a job as a line.
func printEvents(formatter *eventlog.Formatter) func(journal.Entry) {
	return func(e journal.Entry) {
		if line, ok := formatter.Format(e); ok {
			var p page
			p.event(line)
			_ = show(os.Stderr, p.String())
		}
	}
}

// display shows a run's progress: a line for each event, and on a terminal a live table below them.
type display struct {
	out *os.File
	// live draws the table. It is nil if the output is not a terminal.
	live *tea.Program
	done chan struct{}

	// heartbeat prints a line after a long silence, if the output is not a terminal.
	heartbeat *time.Timer
	status    func() (status.Run, error)
}

const heartbeatInterval = 3 * time.Minute

// printHeartbeat says what is in progress, so that a slow model is not mistaken for a hang.
func (d *display) printHeartbeat() {
	doing := []string{"setup and the baseline"}
	if now, err := d.status(); err == nil && now.Count(status.Pending) < len(now.Sprints) {
		doing = nil
		for _, s := range now.All() {
			if s.State == status.Running {
				doing = append(doing, fmt.Sprintf("%s (%s, round %d, %s so far)", s.ID, s.Stage, s.Round, s.Metered))
			}
		}
	}
	var p page
	if len(doing) > 0 {
		p.event(eventlog.Line{At: time.Now(), Text: "still working: " + text.List(doing, 8)})
	}
	d.print(p.String())
}

func newDisplay(out *os.File, readStatus func() (status.Run, error)) *display {
	d := &display{out: out, status: readStatus, done: make(chan struct{})}
	if !isSmartTerminal(out) {
		d.heartbeat = time.AfterFunc(heartbeatInterval, d.printHeartbeat)
		return d
	}
	// Without input the terminal keeps its modes, so Ctrl-C and running in the background work as usual.
	d.live = tea.NewProgram(liveTable{began: time.Now()}, tea.WithOutput(out), tea.WithInput(nil), tea.WithoutSignalHandler(), tea.WithFPS(10))
	go func() {
		defer close(d.done)
		// An error of the terminal is ignored, because the journal has everything that it failed to show.
		_, _ = d.live.Run()
	}()
	return d
}

func (d *display) print(text string) {
	switch {
	case text == "":
	case d.live == nil:
		d.heartbeat.Reset(heartbeatInterval)
		_ = show(d.out, text)
	default:
		for line := range strings.Lines(applyNoColor(text)) {
			d.live.Send(tea.Println(strings.TrimSuffix(line, "\n"))())
		}
	}
}

func (d *display) update(run *state.Run) {
	if d.live != nil {
		d.live.Send(status.Of(run, true))
	}
}

func (d *display) close() {
	if d.live == nil {
		d.heartbeat.Stop()
		return
	}
	d.live.Send(closing{})
	<-d.done
}

// liveTable shows each sprint's stage, round, model and cost.
type liveTable struct {
	run    status.Run
	began  time.Time
	height int
	closed bool
}

type closing struct{}

func tick() tea.Cmd { return tea.Tick(time.Second, func(t time.Time) tea.Msg { return t }) }

func (t liveTable) Init() tea.Cmd { return tick() }

func (t liveTable) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case status.Run:
		t.run = msg
	case tea.WindowSizeMsg:
		t.height = msg.Height
	case time.Time:
		return t, tick()
	case closing:
		t.closed = true
		return t, tea.Quit
	}
	return t, nil
}

// byUrgency orders the states, to pick the sprints that are shown when not all fit.
var byUrgency = []status.State{status.Running, status.Waiting, status.Failed, status.Pending, status.Blocked, status.Green}

func (t liveTable) View() tea.View {
	var p page
	if !t.closed && len(t.run.Sprints) > 0 {
		sprints := t.run.All()
		if room := max(t.height/2-3, 3); len(sprints) > room {
			sprints = slices.SortedStableFunc(slices.Values(sprints), func(a, b status.Sprint) int {
				return slices.Index(byUrgency, a.State) - slices.Index(byUrgency, b.State)
			})[:room]
		}
		p.linef("")
		p.sprints(sprints)
		fmt.Fprintf(&p, "%d of %d green · %s of %s · %s · Ctrl-C stops, and keeps the work",
			t.run.Count(status.Green), len(t.run.Sprints), t.run.Metered, t.run.Budget, time.Since(t.began).Round(time.Second))
	}
	view := tea.NewView(applyNoColor(p.String()))
	view.DisableBracketedPasteMode = true
	return view
}
