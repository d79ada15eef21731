package cli

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"bob/internal/app"
	"bob/internal/record/journal"
	"bob/internal/report/eventlog"
)

// meter shows how far a job is: a bar on a terminal, and in a pipe a line for each tenth, or each minute.
type meter struct {
	mu          sync.Mutex
	terminal    bool
	began, last time.Time
	bar         string
}

func spendingFlag(cmd *cobra.Command, limit *journal.Money) {
	cmd.Flags().Var((*journal.Cap)(limit), "run-usd", "the most to spend (default the fleet's budget.run_usd)")
}

// metering makes a job show its progress. Call clear before printing anything else.
func metering(s *app.Spending) (clear func()) {
	m := &meter{terminal: canDraw(os.Stderr), began: time.Now(), last: time.Now()}
	tell := progress(&eventlog.Formatter{})
	s.Done = m.advance
	s.Events = func(e journal.Entry) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.draw("")
		tell(e)
		m.draw(m.bar)
	}
	return func() { m.draw("") }
}

func (m *meter) draw(bar string) {
	if m.terminal && m.bar != "" {
		fmt.Fprint(os.Stderr, "\r"+ansi.EraseLineRight+bar)
	}
}

func (m *meter) advance(done, of int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if of == 1 {
		return
	}
	const width = 30
	filled := width * done / of
	m.bar = fmt.Sprintf("[%s%s] %d of %d, %s", strings.Repeat("#", filled), strings.Repeat(".", width-filled), done, of, time.Since(m.began).Round(time.Second))
	m.draw(m.bar)
	if !m.terminal && (10*done/of > 10*(done-1)/of || time.Since(m.last) > time.Minute) {
		m.last = time.Now()
		_ = show(os.Stderr, m.bar+"\n")
	}
}
