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

	"bob/internal/app"
	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/eventlog"
	"bob/internal/report/status"
)

// watched runs a run while showing its progress, and returns how it ended. The
// display only reads the journal, so a stuck terminal cannot hold the run up.
func watched(ctx context.Context, a *app.App, held *app.Held) (status.Run, error) {
	ran := make(chan error, 1)
	go func() { ran <- held.Run(ctx) }()

	view := context.WithoutCancel(ctx) // the end of a stopped run is worth seeing
	screen := newDisplay(os.Stderr, func() (status.Run, error) { return a.Status(view, held.ID) })
	screen.print(bold.Render("Run "+held.ID) + "\n")
	var teller eventlog.Formatter
	run := state.Fold(held.ID, nil)
	shown := a.Read(view, app.Reading{Run: held.ID, Follow: true}, func(entries []journal.Entry) error {
		var p page
		for _, e := range entries {
			run.Apply(e)
			if line, ok := teller.Format(e); ok && e.Seq > held.Seq {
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
	// The last notifications go out after the run is let go, and one may fail.
	if err := a.Read(view, app.Reading{Run: held.ID}, func(entries []journal.Entry) error {
		for _, e := range entries {
			if e.Seq > run.Seq && e.Kind == (journal.Warned{}).Kind() {
				progress(&teller)(e)
			}
		}
		return nil
	}); err != nil {
		return status.Run{}, err
	}
	return a.Status(view, held.ID)
}

func (p *page) event(l eventlog.Line) {
	sprint := ""
	if l.Sprint != "" {
		sprint = bold.Render(l.Sprint+":") + " "
	}
	p.linef("%s %s%s", paint(eventlog.Quiet, l.At.Format(time.TimeOnly)), sprint, paint(l.Tone, l.Text))
	p.quote("         ", l.Detail)
}

// progress shows the events of a job that has no live table.
func progress(teller *eventlog.Formatter) func(journal.Entry) {
	return func(e journal.Entry) {
		if line, ok := teller.Format(e); ok {
			var p page
			p.event(line)
			_ = show(os.Stderr, p.String())
		}
	}
}

// display shows progress: lines, and on a terminal a live table under them.
type display struct {
	out  *os.File
	live *tea.Program // nil when piped
	done chan struct{}

	pulse *time.Timer // when piped, it breaks a long silence
	ask   func() (status.Run, error)
}

const longSilence = 3 * time.Minute

// beat says what is under way, so that a slow model is not taken for a hang.
func (d *display) beat() {
	doing := []string{"setup and the baseline"}
	if now, err := d.ask(); err == nil && now.Count(status.Pending) < len(now.Sprints) {
		doing = nil
		for _, s := range now.All() {
			if s.State == status.Running {
				doing = append(doing, fmt.Sprintf("%s (%s, round %d, %s so far)", s.ID, s.Stage, s.Round, s.Metered))
			}
		}
	}
	var p page
	if len(doing) > 0 {
		p.event(eventlog.Line{At: time.Now(), Text: "still at work: " + text.List(doing, 8)})
	}
	d.print(p.String())
}

func newDisplay(out *os.File, ask func() (status.Run, error)) *display {
	d := &display{out: out, ask: ask, done: make(chan struct{})}
	if !canDraw(out) {
		d.pulse = time.AfterFunc(longSilence, d.beat)
		return d
	}
	// With no input the terminal keeps its modes, so Ctrl-C and running in the background work as ever.
	d.live = tea.NewProgram(liveTable{began: time.Now()}, tea.WithOutput(out), tea.WithInput(nil), tea.WithoutSignalHandler(), tea.WithFPS(10))
	go func() {
		defer close(d.done)
		_, _ = d.live.Run() // the journal has all that a broken terminal misses
	}()
	return d
}

func (d *display) print(text string) {
	switch {
	case text == "":
	case d.live == nil:
		d.pulse.Reset(longSilence)
		_ = show(d.out, text)
	default:
		for line := range strings.Lines(asWanted(text)) {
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
		d.pulse.Stop()
		return
	}
	d.live.Send(closing{})
	<-d.done
}

// liveTable is each sprint's stage, round, model and spend.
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

// byUrgency decides which sprints are shown where not all fit.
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
	view := tea.NewView(asWanted(p.String()))
	view.DisableBracketedPasteMode = true
	return view
}
