package mcp

import (
	"context"
	"fmt"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bob/internal/job"
	"bob/internal/record/journal"
	"bob/internal/report/eventlog"
)

// progress sends a client notifications of how a call is going, if the client has asked for them.
type progress struct {
	mu        sync.Mutex
	formatter eventlog.Formatter
	send      func(message string)
}

func newProgress(ctx context.Context, req *sdk.CallToolRequest) *progress {
	note := sdk.ProgressNotificationParams{ProgressToken: req.Params.GetProgressToken()}
	return &progress{formatter: eventlog.Formatter{Calls: true}, send: func(message string) {
		if note.ProgressToken != nil {
			note.Progress++
			note.Message = message
			// An error means that the client has gone, which ends the call anyway.
			_ = req.Session.NotifyProgress(ctx, new(note))
		}
	}}
}

func (p *progress) event(e journal.Entry) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if line, ok := p.formatter.Format(e); ok {
		p.send(strings.TrimPrefix(line.Sprint+": "+line.Text, ": "))
	}
}

func (p *progress) done(done, of int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.send(fmt.Sprint(done, " of ", of))
}

// spending returns a job's progress callbacks. It sets no cap, so the fleet's budget applies.
func (p *progress) spending() job.Settings { return job.Settings{OnEvent: p.event, OnProgress: p.done} }
