package cli

import (
	"fmt"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/report/eventlog"
	"bob/internal/report/receipts"
	"bob/internal/report/status"
)

var (
	bold  = lipgloss.NewStyle().Bold(true)
	tones = map[eventlog.Tone]lipgloss.Style{
		eventlog.Quiet:   lipgloss.NewStyle().Faint(true),
		eventlog.Good:    lipgloss.NewStyle().Foreground(lipgloss.Green),
		eventlog.Warning: lipgloss.NewStyle().Foreground(lipgloss.Yellow),
		eventlog.Bad:     lipgloss.NewStyle().Foreground(lipgloss.Red),
	}
	stateTones = map[status.State]eventlog.Tone{
		status.Green: eventlog.Good, status.Waiting: eventlog.Warning, status.Interrupted: eventlog.Warning,
		status.Failed: eventlog.Bad, status.Blocked: eventlog.Quiet, status.Pending: eventlog.Quiet,
	}
)

func paint(tone eventlog.Tone, text string) string { return tones[tone].Render(text) }

func paintState(s status.State) string { return paint(stateTones[s], string(s)) }

func isSmartTerminal(f *os.File) bool { return term.IsTerminal(f.Fd()) && os.Getenv("TERM") != "dumb" }

func isInteractive() bool { return term.IsTerminal(os.Stdin.Fd()) && term.IsTerminal(os.Stderr.Fd()) }

// write prints styled text. The styles are dropped for a pipe or a file, and under NO_COLOR.
func write(to *os.File, text string) error {
	_, err := lipgloss.Fprint(to, applyNoColor(text))
	return err
}

// applyNoColor drops all styles if NO_COLOR is set.
func applyNoColor(text string) string {
	if os.Getenv("NO_COLOR") != "" {
		return ansi.Strip(text)
	}
	return text
}

// show is write, except that a reader that has gone away is no error.
func show(to *os.File, text string) error { return ignoreBrokenPipe(write(to, text)) }

// page collects the text that a command prints.
type page struct{ strings.Builder }

func (p *page) linef(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func (p *page) heading(text string) { p.linef("\n%s", bold.Render(text)) }

// quote adds text from a model or a user. A bar in front of each line keeps it from passing for bob's own.
func (p *page) quote(indent, content string) {
	for line := range strings.Lines(strings.TrimSpace(text.Sanitize(content))) {
		p.linef("%s%s %s", indent, paint(eventlog.Quiet, "│"), strings.TrimRight(line, "\n"))
	}
}

// table adds rows, indented and aligned in columns.
func (p *page) table(rows [][]string) {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], lipgloss.Width(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-lipgloss.Width(cell)+2))
		}
		p.linef("  %s", strings.TrimRight(line.String(), " "))
	}
}

func header(titles ...string) []string {
	row := make([]string, len(titles))
	for i, t := range titles {
		row[i] = paint(eventlog.Quiet, t)
	}
	return row
}

func costText(metered, inDoubt journal.Dollars) string {
	if inDoubt == 0 {
		return metered.String()
	}
	return fmt.Sprintf("at most %s, of which %s is the worst case of calls that were not counted", metered, inDoubt)
}

// billText describes the metered cost, and any share of a subscription that was used.
func billText(b receipts.Bill) string {
	if b.Plan == 0 {
		return costText(b.Metered, b.InDoubt)
	}
	return fmt.Sprintf("%s, and %s of a subscription", costText(b.Metered, b.InDoubt), b.Plan)
}

func (p *page) unfinished(why string) {
	if why != "" {
		p.heading("Not finished")
		p.quote("  ", why)
	}
}
