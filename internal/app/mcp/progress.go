package mcp

import (
	"context"
	"fmt"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bob/internal/app"
	"bob/internal/record/journal"
	"bob/internal/report/eventlog"
)

// progress tells a client how a call goes, if it has asked.
type progress struct {
	mu     sync.Mutex
	teller eventlog.Formatter
	send   func(message string)
}

func progressOf(ctx context.Context, req *sdk.CallToolRequest) *progress {
	note := sdk.ProgressNotificationParams{ProgressToken: req.Params.GetProgressToken()}
	return &progress{teller: eventlog.Formatter{Calls: true}, send: func(message string) {
		if note.ProgressToken != nil {
			note.Progress = note.Progress + 1
			note.Message = message
			_ = req.Session.NotifyProgress(ctx, new(note)) // a client that has gone ends the call
		}
	}}
}

func (p *progress) event(e journal.Entry) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if line, ok := p.teller.Format(e); ok {
		p.send(strings.TrimPrefix(line.Sprint+": "+line.Text, ": "))
	}
}

func (p *progress) done(done, of int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.send(fmt.Sprint(done, " of ", of))
}

// spending has no cap of its own, so the fleet's holds.
func (p *progress) spending() app.Spending { return app.Spending{Events: p.event, Done: p.done} }
