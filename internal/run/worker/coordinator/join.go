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

// RunTasks has a worker like w do each of its sprint's tasks in a lane of its own, and
// joins their work. Taken again, it goes on with those that had not ended.
func RunTasks(ctx context.Context, w worker.Worker, lane func(journal.Task) workspace.LaneSpec, atOnce int) (journal.TasksJoined, error) {
	tasks := w.Sprint.Tasks()
	shares := make([]journal.TaskResult, len(tasks))
	files := make([][]git.File, len(tasks))
	// One failure does not cancel the rest, whose calls are being paid for.
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, task := range tasks {
		group.Go(func() (err error) {
			shares[i], files[i], err = do(ctx, w, task, lane(task))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return journal.TasksJoined{}, err
	}
	tree, err := w.Pool.Clone.Overlay(ctx, w.Sprint.Workspace.Base, slices.Concat(files...))
	return journal.TasksJoined{Tree: tree, TaskResults: shares}, err
}

// do returns only the task's own files, whatever else its lane holds.
func do(ctx context.Context, w worker.Worker, task journal.Task, spec workspace.LaneSpec) (share journal.TaskResult, files []git.File, err error) {
	w.Task = &task
	if w.Lane, err = w.Pool.Lane(ctx, spec); err != nil {
		return share, nil, err
	}
	result := worker.Result{Question: "The task was changed before this part was handed in. Is it whole, and still wanted?"}
	if !w.Sprint.Division.JoinNow {
		if result, err = w.Work(ctx); err != nil {
			return share, nil, err
		}
	}
	changes, err := w.Changes(ctx)
	share = journal.TaskResult{Task: task.ID, Summary: result.Report.Summary, Question: result.Question, Files: []string{}}
	for _, c := range changes {
		if w.Allows(c.Path) {
			share.Files = append(share.Files, c.Path)
			files = append(files, c.File)
		}
	}
	return share, files, err
}
