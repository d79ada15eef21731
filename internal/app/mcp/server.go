// Package mcp offers bob's operations to another agent, as tools of the Model Context Protocol.
// No input lifts a limit, and one that a tool does not declare is refused.
package mcp

import (
	"context"
	_ "embed"
	"errors"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bob/internal/app"
	"bob/internal/base/text"
	"bob/internal/record/journal"
)

//go:embed instructions.md
var instructions string

// Serve answers on standard input and output, until the client leaves or ctx ends.
func Serve(ctx context.Context, place app.Place, version string) error {
	place.Actor = journal.Agent
	s := server{sdk.NewServer(&sdk.Implementation{Name: "bob", Version: version}, &sdk.ServerOptions{Instructions: instructions}), place, ctx}
	s.addRunTools()
	s.addJobTools()
	if err := s.Run(ctx, &sdk.StdioTransport{}); ctx.Err() == nil {
		return err
	}
	return nil
}

type server struct {
	*sdk.Server
	place app.Place
	life  context.Context
}

// call is what one use of a tool works with.
type call struct {
	*app.App
	*progress
}

// tool describes one.
type tool struct {
	name, title, description string
	effect                   sdk.ToolAnnotations
	fenced                   bool // it works on the memory
}

// The effects that a tool may have. One that may pay a provider is neither read-only nor closed.
var (
	reads  = sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)}
	halts  = sdk.ToolAnnotations{IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)}
	spends = sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(true)}
)

// add offers an operation as a tool. Each call opens the state for itself, as a command does.
func add[In, Out any](s server, t tool, do func(context.Context, call, In) (Out, error)) {
	described := &sdk.Tool{Name: t.name, Title: t.title, Description: t.description, Annotations: &t.effect,
		InputSchema: inputSchema[In](), OutputSchema: outputSchema[Out]()}
	sdk.AddTool(s.Server, described, func(ctx context.Context, req *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, out Out, err error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.life, cancel)() // the library would wait for the call
		a, err := t.open(ctx, s.place)
		if err == nil {
			defer a.Close()
			out, err = do(ctx, call{a, progressOf(ctx, req)}, in)
		}
		if err != nil {
			err = errors.New(text.Sanitize(err.Error()))
		}
		return nil, out, err
	})
}

func (t tool) open(ctx context.Context, place app.Place) (*app.App, error) {
	if t.fenced {
		return app.OpenFenced(ctx, place)
	}
	return app.Open(ctx, place)
}
