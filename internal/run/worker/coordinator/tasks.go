package coordinator

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"bob/internal/record/journal"
	"bob/internal/run/worker"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

// RunTasks has a copy of the worker w do each task of its sprint in a lane of its own, and joins their work in one tree.
// If it is called again after a failure, the tasks that had ended are replayed from the journal, and the others go on.
func RunTasks(ctx context.Context, w worker.Worker, laneSpec func(journal.Task) workspace.LaneSpec, maxParallel int) (
	journal.TasksJoined, error,
) {
	tasks := w.Sprint.Tasks()
	results := make([]journal.TaskResult, len(tasks))
	files := make([][]git.File, len(tasks))
	// One failure does not cancel the other tasks, because their calls are being paid for.
	var group errgroup.Group
	group.SetLimit(maxParallel)
	for i, task := range tasks {
		group.Go(func() (err error) {
			results[i], files[i], err = runTask(ctx, w, task, laneSpec(task))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return journal.TasksJoined{}, err
	}
	tree, err := w.Pool.Clone.Overlay(ctx, w.Sprint.Workspace.Base, slices.Concat(files...))
	return journal.TasksJoined{Tree: tree, TaskResults: results}, err
}

// runTask runs one task, and returns the changed files that belong to it. Any other change in its lane is left behind.
func runTask(ctx context.Context, w worker.Worker, task journal.Task, spec workspace.LaneSpec) (journal.TaskResult, []git.File, error) {
	lane, err := w.Pool.Lane(ctx, spec)
	if err != nil {
		return journal.TaskResult{}, nil, err
	}
	w.Lane = lane
	w.Task = &task

	result := journal.TaskResult{Task: task.ID, Files: []string{}}
	if w.Sprint.Division.JoinNow {
		// The question goes to the worker that takes over after the join.
		result.Question = "The task was changed before this part was handed in. Is it whole, and still wanted?"
	} else {
		work, err := w.Work(ctx)
		if err != nil {
			return journal.TaskResult{}, nil, err
		}
		result.Summary = work.Report.Summary
		result.Question = work.Question
	}

	changes, _, err := w.Changes(ctx)
	var files []git.File
	for _, c := range changes {
		result.Files = append(result.Files, c.Path)
		files = append(files, c.File)
	}
	return result, files, err
}
