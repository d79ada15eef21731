package mcp

import (
	"context"
	"time"

	"bob/internal/app"
	"bob/internal/report/query"
	"bob/internal/report/receipts"
	"bob/internal/report/status"
	"bob/internal/run/control"
	"bob/internal/run/lifecycle"
)

type runRef struct {
	Run string `json:"run,omitempty" jsonschema:"The run's id. The default is this repository's latest."`
}

type runInput struct {
	Board string `json:"board,omitempty" jsonschema:"The board's file. The default is board.yaml."`
}

type statusInput struct {
	runRef
	Wait seconds `json:"wait_seconds,omitempty" jsonschema:"While the run is running, wait up to this long for its state or a sprint's to change. Keep it under your client's time limit, which is often 60."`
}

type answerInput struct {
	runRef
	Sprint string `json:"sprint" jsonschema:"The id of the sprint that waits."`
	Text   string `json:"text" jsonschema:"The answer, which the worker and the critic will read."`
}

func (s server) addRunTools() {
	addTool(s, tool{name: "run", title: "Start a run", effect: mayPay,
		description: "Start building a board from the commit that is checked out, and return the run's status at once. " +
			"The run spends up to the fleet's budget, " +
			"and outlives this call and this server. It writes only branches under bob/. Follow it with status.",
	}, func(ctx context.Context, c call, in runInput) (status.Run, error) {
		id, err := app.StartDetached(ctx, c.home, control.Options{Board: in.Board})
		return c.statusAfter(ctx, id, err)
	})

	addTool(s, tool{name: "status", title: "Where a run stands", effect: readOnly,
		description: "Say where a run stands: running, green, waiting, failed or interrupted, with each sprint's criteria and findings. " +
			"A waiting sprint has its cause in waits_for, and its question in reason. Give wait_seconds instead of polling.",
	}, func(ctx context.Context, c call, in statusInput) (status.Run, error) {
		return query.AwaitChange(ctx, c.home, in.Run, time.Duration(in.Wait)*time.Second, c.event)
	})

	addTool(s, tool{name: "receipts", title: "The bill, and what was proven", effect: readOnly,
		description: "Say what a run cost, who did what, and what was proven. " +
			"It also takes the id of a plan, a verification or a piece of research.",
	}, func(ctx context.Context, c call, in runRef) (receipts.Receipts, error) {
		return query.Receipts(ctx, c.home, in.Run)
	})

	addTool(s, tool{name: "answer", title: "Answer a sprint", effect: mayPay,
		description: "Answer a waiting sprint, on the record as an agent, and return the run's status. " +
			"If live is false in it, call resume next. " +
			"A spent budget, spent rounds and a disputed finding are for a person, and are refused.",
	}, func(ctx context.Context, c call, in answerInput) (status.Run, error) {
		_, err := control.Answer(ctx, c.home, in.Run, in.Sprint, in.Text, nil)
		return c.statusAfter(ctx, in.Run, err)
	})

	addTool(s, tool{name: "resume", title: "Resume a run", effect: mayPay,
		description: "Continue, in the background, a run that was answered, stopped or interrupted, or that lacked a model, " +
			"and return its status at once. " +
			"It keeps its board, fleet and budgets.",
	}, func(ctx context.Context, c call, in runRef) (status.Run, error) {
		return c.statusAfter(ctx, in.Run, app.ResumeDetached(ctx, c.home, in.Run, control.Options{}))
	})

	addTool(s, tool{name: "stop", title: "Stop a run", effect: stopsWork,
		description: "Stop a run, and return its status once it has stopped. Its work is kept, and resume continues it.",
	}, func(ctx context.Context, c call, in runRef) (status.Run, error) {
		now, err := query.Status(ctx, c.home, in.Run)
		if err == nil {
			_, err = lifecycle.Stop(ctx, c.home, now.ID)
		}
		return c.statusAfter(ctx, now.ID, err)
	})
}

// statusAfter returns the run's status as the result of a tool that has acted on it, or else that tool's
// error.
func (c call) statusAfter(ctx context.Context, run string, err error) (status.Run, error) {
	if err != nil {
		return status.Run{}, err
	}
	return query.Status(ctx, c.home, run)
}
