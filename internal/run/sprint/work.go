package sprint

import (
	"context"
	"fmt"
	"slices"

	"bob/internal/base/llm"
	"bob/internal/record/journal"
	"bob/internal/run/sprint/dictation"
	"bob/internal/workspace"
)

// work runs the worker's turn of a round, and submits what the lane then contains.
// If the worker asks a question instead, its unfinished work is saved and the sprint halts.
func (l Loop) work(ctx context.Context, in Input) (journal.Event, error) {
	models := interruptibleModel{l.Models, in.CheckCurrent}
	if in.Sprint.Tasks() != nil {
		return l.workOnTasks(ctx, in, models)
	}
	result, tree, err := l.Worker.Work(ctx, in, models, l.laneSpec(in.Board, in.Sprint))
	if err != nil {
		return nil, err
	}
	if err := in.refreshAuthors(ctx); err != nil {
		return nil, err
	}
	if result.Question != "" {
		err := l.laneSpec(in.Board, in.Sprint).Save(ctx, tree)
		return journal.SprintHalted{Why: journal.Asked, Text: result.Question}, err
	}
	return l.submit(ctx, in, journal.WorkSubmitted{Tree: tree, Report: result.Report})
}

// refreshAuthors adds the models that have just worked to the sprint's authors, so that the trailers of the lane's
// commit name them. `bob review` reads those trailers to keep an author's family from judging the commit.
func (in *Input) refreshAuthors(ctx context.Context) (err error) {
	in.Sprint.Usage.Authors, err = in.CurrentAuthors(ctx)
	return err
}

// interruptibleModel refuses the next call once the sprint has changed. So a user's note or edit reaches
// the worker at its next turn, and no call is cut off after it was paid for.
type interruptibleModel struct {
	llm.Model
	checkCurrent func(context.Context) error
}

func (m interruptibleModel) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	if err := m.checkCurrent(ctx); err != nil {
		return llm.Reply{}, err
	}
	return m.Model.Complete(ctx, req)
}

// workOnTasks runs the tasks of a divided sprint. Their joined work is submitted at once,
// unless something is left for a single worker to do in a further round.
func (l Loop) workOnTasks(ctx context.Context, in Input, models llm.Model) (journal.Event, error) {
	s := in.Sprint
	laneOf := func(t journal.Task) workspace.LaneSpec { return l.taskLaneSpec(in.Board, s, t) }
	joined, err := l.Worker.RunTasks(ctx, in, models, laneOf)
	if err != nil {
		return nil, err
	}
	if err := in.refreshAuthors(ctx); err != nil {
		return nil, err
	}
	asked := slices.ContainsFunc(joined.TaskResults, func(r journal.TaskResult) bool { return r.Question != "" })
	if asked || s.Division.Divided.Rest != "" || s.Workspace.Behind || len(s.Verdicts.Findings) > 0 {
		// The next worker's lane can only be set up if the lock files match the manifests of all tasks.
		tidied, err := l.tidy(ctx, in, joined.Tree)
		if err != nil {
			return nil, err
		}
		joined.Tree = tidied.Tree
		err = l.laneSpec(in.Board, in.Sprint).Save(ctx, joined.Tree)
		return joined, err
	}
	report := journal.WorkReport{Summary: joined.Summary()}
	for _, result := range joined.TaskResults {
		report.Files = append(report.Files, result.Files...)
	}
	return l.submit(ctx, in, journal.WorkSubmitted{Tree: joined.Tree, Report: report, TaskResults: joined.TaskResults})
}

// submit tidies and commits a submission's tree. It completes the event with that commit, and with any code copied from advice.
func (l Loop) submit(ctx context.Context, in Input, submitted journal.WorkSubmitted) (journal.Event, error) {
	s := in.Sprint
	var err error
	submitted.Dictated, err = dictation.Find(ctx, l.Git, s, submitted.Tree)
	if err != nil {
		return nil, err
	}
	tidied, err := l.tidy(ctx, in, submitted.Tree)
	if err != nil {
		return nil, err
	}
	submitted.Report.Files, err = l.filesAfterTidying(ctx, s, submitted.Report.Files, submitted.Tree, tidied)
	if err != nil {
		return nil, err
	}
	submitted.Tree = tidied.Tree
	submitted.Tidied = tidied.Files
	// The commit's trailers must already name the models that dictated code.
	s.AddAuthors(submitted.Dictated)
	submitted.Commit, err = l.commitLane(ctx, s, s.ID, submitted.Tree, fmt.Sprint("round ", s.Rounds.Current))
	return submitted, err
}
