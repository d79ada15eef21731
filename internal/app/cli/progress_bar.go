package cli

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"bob/internal/job"
	"bob/internal/record/journal"
	"bob/internal/report/eventlog"
)

// progressBar shows how far a job has got. On a terminal it draws a bar. In a pipe it prints a line for each
// tenth of the work, and at least one a minute.
type progressBar struct {
	mu          sync.Mutex
	terminal    bool
	began, last time.Time
	bar         string
}

func addBudgetFlag(cmd *cobra.Command, limit *journal.Money) {
	cmd.Flags().Var((*journal.Cap)(limit), "run-usd", "the budget in US dollars (default the fleet's budget.run_usd)")
}

// showProgress makes a job print its progress. Call the returned function before printing anything else.
func showProgress(s *job.Settings) (clearBar func()) {
	m := &progressBar{terminal: isSmartTerminal(os.Stderr), began: time.Now(), last: time.Now()}
	printEvent := printEvents(&eventlog.Formatter{})
	s.OnProgress = m.advance
	s.OnEvent = func(e journal.Entry) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.draw("")
		printEvent(e)
		m.draw(m.bar)
	}
	return func() { m.draw("") }
}

func (m *progressBar) draw(bar string) {
	if m.terminal && m.bar != "" {
		fmt.Fprint(os.Stderr, "\r"+ansi.EraseLineRight+bar)
	}
}

func (m *progressBar) advance(done, of int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if of == 1 {
		return
	}
	const width = 30
	filled := width * done / of
	m.bar = fmt.Sprintf("[%s%s] %d of %d, %s",
		strings.Repeat("#", filled), strings.Repeat(".", width-filled), done, of, time.Since(m.began).Round(time.Second))
	m.draw(m.bar)
	if !m.terminal && (10*done/of > 10*(done-1)/of || time.Since(m.last) > time.Minute) {
		m.last = time.Now()
		_ = show(os.Stderr, m.bar+"\n")
	}
}
