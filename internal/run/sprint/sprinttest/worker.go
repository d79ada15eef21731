package sprinttest

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/sprint"
	"bob/internal/run/worker"
	"bob/internal/workspace"
)

// Turn is a worker's turn in one round. The worker's model has already been called once, and is an author.
type Turn struct {
	sprint.Input
	// Task is nil unless the worker has one task of a divided sprint.
	Task *journal.Task
	// Files is the lane's content, which the worker changes.
	Files Files
	// Question, if the worker sets it, is asked in place of submitting the work.
	Question string

	responses []journal.Response
	err       error
	call      func(llm.Request) error
	workers   []string
}

// Build writes the file that a [Sprint] asks for, or the like for a task.
func (t *Turn) Build() {
	folder := t.Sprint.ID
	if t.Task != nil {
		folder = t.Task.ID
	}
	t.Files[folder+"/lib.sh"] = "works\n"
}

// Respond answers every open finding with the same action and reason.
func (t *Turn) Respond(action journal.Action, reason string) {
	for _, f := range t.Sprint.Verdicts.Findings {
		if f.Blocks() {
			t.responses = append(t.responses, journal.Response{ID: f.ID, Action: action, Reason: reason})
		}
	}
}

// CallModel makes one more call to the model, and reports whether it succeeded. If not, the turn ends with that error.
func (t *Turn) CallModel() bool {
	t.err = t.call(llm.Request{})
	return t.err == nil
}

// GetNowhere ends the turn as the tool loop does when every worker model has got nowhere.
func (t *Turn) GetNowhere() {
	excluded := map[string]string{}
	for _, model := range t.workers {
		excluded[model] = "it got nowhere"
	}
	t.err = t.call(llm.Request{ExcludeModels: excluded})
}

type fakeWorker struct{ h *Harness }

func (w fakeWorker) Work(ctx context.Context, in sprint.Input, models llm.Model, lane workspace.LaneSpec) (worker.Result, string, error) {
	turn := w.takeTurn(ctx, in, models, lane, nil)
	report := journal.WorkReport{Summary: "Done.", Findings: turn.responses}
	return worker.Result{Question: turn.Question, Report: report}, w.h.Repo.storeTree(turn.Files), turn.err
}

func (w fakeWorker) RunTasks(
	ctx context.Context, in sprint.Input, models llm.Model, lane func(journal.Task) workspace.LaneSpec,
) (journal.TasksJoined, error) {
	var joined journal.TasksJoined
	files := w.h.Repo.Show(in.Sprint.Workspace.Base).Files
	for _, task := range in.Sprint.Tasks() {
		turn := w.takeTurn(ctx, in, models, lane(task), &task)
		if turn.err != nil {
			return joined, turn.err
		}
		result := journal.TaskResult{Task: task.ID, Summary: "Done.", Question: turn.Question}
		for _, path := range turn.Files.Paths() {
			if task.Has(path) {
				files[path] = turn.Files[path]
				result.Files = append(result.Files, path)
			}
		}
		joined.TaskResults = append(joined.TaskResults, result)
	}
	joined.Tree = w.h.Repo.storeTree(files)
	return joined, nil
}

func (w fakeWorker) takeTurn(ctx context.Context, in sprint.Input, models llm.Model, lane workspace.LaneSpec, task *journal.Task) *Turn {
	turn := &Turn{Input: in, Task: task, Files: lanes(w).open(lane)}
	for _, m := range w.h.Fleet.Roles[llm.Worker] {
		turn.workers = append(turn.workers, m.Name)
	}
	turn.call = func(req llm.Request) error {
		req.Caller = llm.Caller{Run: w.h.Log.Run, Sprint: in.Sprint.ID, Role: llm.Worker, Thread: lane.Sprint + "/work"}
		req.Demoted = in.Sprint.Advice.DemotedWorkers
		_, err := models.Complete(ctx, req)
		return err
	}
	if turn.CallModel() {
		w.h.Worker(turn)
	}
	return turn
}

// lanes keeps each lane's files in the harness.
type lanes struct{ h *Harness }

// Lanes returns the names of the lanes that exist.
func (h *Harness) Lanes() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Sorted(maps.Keys(h.lanes))
}

// open returns a lane's files, and first creates the lane if it does not exist.
func (l lanes) open(lane workspace.LaneSpec) Files {
	l.h.mu.Lock()
	defer l.h.mu.Unlock()
	if l.h.lanes[lane.Sprint] == nil {
		l.h.lanes[lane.Sprint] = l.h.Repo.Show(cmp.Or(lane.Tree, lane.Base)).Files
	}
	return l.h.lanes[lane.Sprint]
}

func (l lanes) Prepare(_ context.Context, lane workspace.LaneSpec) error {
	err := l.Remove(lane.Sprint)
	l.open(lane)
	return err
}

func (l lanes) Snapshot(_ context.Context, lane workspace.LaneSpec) (string, error) {
	return l.h.Repo.storeTree(l.open(lane)), nil
}

func (l lanes) Tidy(_ context.Context, _ board.Board, _ state.Sprint, tree string) (sprint.Tidied, error) {
	return sprint.Tidied{Tree: tree}, nil
}

func (l lanes) Remove(name string) error {
	l.h.mu.Lock()
	defer l.h.mu.Unlock()
	delete(l.h.lanes, name)
	return nil
}
