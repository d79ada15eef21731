// Package mcp offers bob's operations to another agent, as tools of the Model Context Protocol. No input can
// lift a limit, and an input that a tool does not declare is refused. runs.go and jobs.go declare the tools.
package mcp

import (
	"context"
	_ "embed"
	"errors"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bob/internal/app"
	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/workspace/home"
)

//go:embed instructions.md
var instructions string

// Serve answers on standard input and output, until the client leaves or ctx ends.
func Serve(ctx context.Context, config home.Config, version string) error {
	config.Actor = journal.Agent
	implementation := &sdk.Implementation{Name: "bob", Version: version}
	s := server{sdk.NewServer(implementation, &sdk.ServerOptions{Instructions: instructions}), config, ctx}
	s.addRunTools()
	s.addJobTools()
	err := s.Run(ctx, &sdk.StdioTransport{})
	if ctx.Err() == nil {
		return err
	}
	return nil
}

type server struct {
	*sdk.Server
	config home.Config
	// lifetime ends when the server is told to stop.
	lifetime context.Context
}

// call holds what one call of a tool works with.
type call struct {
	home *home.Home
	*progress
}

// tool describes one tool to the client.
type tool struct {
	name, title, description string
	effect                   sdk.ToolAnnotations
	// usesMemory is set for a tool that reads corpora, so BOB_HOME must not overlap them.
	usesMemory bool
}

// These annotations describe a tool's effect. A tool that may pay a provider is neither read-only nor closed
// to the world.
var (
	readOnly  = sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)}
	stopsWork = sdk.ToolAnnotations{IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)}
	mayPay    = sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(true)}
)

// addTool offers an operation as a tool. Each call opens the home for itself, as a command does.
func addTool[In, Out any](s server, t tool, do func(context.Context, call, In) (Out, error)) {
	described := &sdk.Tool{Name: t.name, Title: t.title, Description: t.description, Annotations: &t.effect,
		InputSchema: inputSchema[In](), OutputSchema: outputSchema[Out]()}
	sdk.AddTool(s.Server, described, func(ctx context.Context, req *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, out Out, err error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		// Stopping the server must end the call, or the library would wait for it.
		defer context.AfterFunc(s.lifetime, cancel)()
		h, err := t.open(ctx, s.config)
		if err == nil {
			defer h.Close()
			out, err = do(ctx, call{h, newProgress(ctx, req)}, in)
		}
		if err != nil {
			err = errors.New(text.Sanitize(err.Error()))
		}
		return nil, out, err
	})
}

func (t tool) open(ctx context.Context, config home.Config) (*home.Home, error) {
	if t.usesMemory {
		return app.OpenForMemory(ctx, config)
	}
	return home.Open(ctx, config)
}
