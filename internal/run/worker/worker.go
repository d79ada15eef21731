// Package worker has a model write a sprint's code in the sprint's lane.
//
// Start with [Worker.Work], which runs one round. prompts.go builds what the model is told, from the
// .md templates beside it, and tools.go defines what the model can do.
package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/evidence/memory/tool"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/lockfile"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

// Worker works on one sprint, or on one task of it. All the rounds of an attempt are one conversation.
type Worker struct {
	Models llm.Model
	// PromptBytes is how many bytes of prompt the first choice of model can take.
	PromptBytes int
	Log         journal.Log
	Pool        *workspace.Pool
	Lane        *workspace.Lane
	// Memory gives the model the user's memory and the lessons of earlier runs. It may be nil.
	Memory *tool.Memory

	Board  board.Board
	Sprint state.Sprint
	// Needs lists the merged sprints that this one builds on.
	Needs []state.Sprint
	// Baseline says what already failed on the base commit, and why.
	Baseline journal.BaselineRecorded
	// Task is the worker's part of a divided sprint. It is nil if the worker has the whole sprint.
	Task *journal.Task
}

// Result says how a round ended: with a question if there is one, and otherwise with a report of finished work.
type Result struct {
	Question string
	Report   journal.WorkReport
}

const maxTurnsPerRound = 400

// Work goes on with the current round until the model calls finish or ask.
func (w Worker) Work(ctx context.Context) (Result, error) {
	// The lane's last snapshot is needed only to recover from a crash, so its error does not matter.
	defer w.Lane.Wait() //nolint:errcheck
	stopSandbox := w.Lane.KeepSandbox()
	defer stopSandbox()

	notes, err := w.notes(ctx)
	if err != nil {
		return Result{}, err
	}
	outcome, err := agent.Agent{
		Models:   w.Models,
		Log:      w.Log,
		Caller:   llm.Caller{Run: w.Log.Run, Sprint: w.Sprint.ID, Role: llm.Worker, Thread: w.thread()},
		Demoted:  w.Sprint.Advice.DemotedWorkers,
		Tools:    w.tools(),
		MaxTurns: maxTurnsPerRound,
		Guard:    w.Lane,
	}.Run(ctx, notes...)
	if err != nil {
		return Result{}, err
	}
	if outcome.Call.Name == askTool.Name {
		var args askArgs
		err := json.Unmarshal([]byte(outcome.Call.Args), &args)
		return Result{Question: args.Question}, err
	}
	var report journal.WorkReport
	err = json.Unmarshal([]byte(outcome.Call.Args), &report)
	return Result{Report: w.normalizeReport(report)}, err
}

// thread returns the name of the worker's conversation. Each attempt and each task has its own.
func (w Worker) thread() string {
	name := w.Sprint.ID + "/work"
	if w.Sprint.Rounds.Attempt > 0 {
		name += fmt.Sprint("/", w.Sprint.Rounds.Attempt+1)
	}
	if w.Task != nil {
		name += "+" + w.Task.ID
	}
	return name
}

// Allows reports whether the worker may change a file.
func (w Worker) Allows(path string) bool {
	return w.Sprint.Allows(path) && (w.Task == nil || w.Task.Has(path))
}

// allowedPaths lists what the worker may change, as a text for the model.
func (w Worker) allowedPaths() string {
	if w.Task != nil {
		return strings.Join(w.Task.Files, ", ")
	}
	return strings.Join(w.Sprint.Paths, ", ")
}

// Changes lists the files in which the lane now differs from its base: those that the worker may change, and the others.
func (w Worker) Changes(ctx context.Context) (own, others []git.Change, err error) {
	tree, err := w.Lane.Snapshot(ctx)
	if err != nil {
		return nil, nil, err
	}
	changes, locks, err := w.changesIn(ctx, tree)
	for _, c := range changes {
		if w.Allows(c.Path) || locks.Has(c.Path) {
			own = append(own, c)
		} else {
			others = append(others, c)
		}
	}
	return own, others, err
}

// changesIn lists the files in which a tree differs from the base, and the lock files of the manifests among them.
func (w Worker) changesIn(ctx context.Context, tree string) ([]git.Change, lockfile.Locks, error) {
	changes, err := w.Pool.Clone.Changes(ctx, w.Sprint.Workspace.Base, tree)
	if err != nil {
		return nil, nil, err
	}
	locks, err := lockfile.Find(ctx, w.Pool.Clone, lockfile.Work{Board: w.Board, Allows: w.Allows, Tree: tree, Changes: changes})
	return changes, locks, err
}
