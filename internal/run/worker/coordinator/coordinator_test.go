package coordinator

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/evidence/verify/verifytest"
	"bob/internal/record/journal"
	"bob/internal/run/advisor"
	"bob/internal/run/roletest"
	"bob/internal/run/worker"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

type args = verifytest.Args

var wide = board.Sprint{ID: "wide", Goal: "Add both.", Paths: []string{"src/**"}}

func task(id string, files ...string) journal.Task {
	return journal.Task{ID: id, Goal: "Build it.", Files: files}
}

func TestMayBeWide(t *testing.T) {
	for paths, want := range map[string]bool{"a.go a_test.go": false, "a.go b.go c.go": true, "src": true, ".": true, "*.go": true} {
		if got := MayBeWide(board.Sprint{Paths: strings.Fields(paths)}); got != want {
			t.Errorf("MayBeWide(%s) = %v", paths, got)
		}
	}
}

func TestCheckTasks(t *testing.T) {
	first := task("a", "src/a/")
	for _, c := range []struct {
		others  []journal.Task
		refusal string
	}{
		{[]journal.Task{task("b", "src/ab.go", "src/b/")}, ""},
		{nil, "Give 2 to 6 parts"},
		{slices.Repeat([]journal.Task{first}, maxTasks), "Give 2 to 6 parts"},
		{[]journal.Task{task("a", "src/b")}, "an id of its own"},
		{[]journal.Task{task("../b", "src/b")}, "an id of its own"},
		{[]journal.Task{task("b")}, "needs files"},
		{[]journal.Task{{ID: "b", Files: []string{"src/b"}}}, "and a goal"},
		{[]journal.Task{task("b", "src/*.go")}, "not the exact path"},
		{[]journal.Task{task("b", "../b")}, "not the exact path"},
		{[]journal.Task{task("b", "docs/b.md")}, "outside what the task may change"},
		{[]journal.Task{task("b", "src/A/x.go")}, "both have"},
		{[]journal.Task{task("b", "src")}, "both have"},
	} {
		err := checkTasks(wide, append([]journal.Task{first}, c.others...))
		if (err != nil) != (c.refusal != "") {
			t.Errorf("%+v gave the error %v, want %q", c.others, err, c.refusal)
		} else if err != nil {
			verifytest.WantContains(t, err.Error(), c.refusal)
		}
	}
}

func TestDivide(t *testing.T) {
	pool, commit := roletest.NewPool(t, map[string]string{"README.md": "# Calculator\n"})
	tasks := []journal.Task{task("a", "src/a"), task("b", "src/b")}
	divide := func(parts ...journal.Task) verifytest.Script {
		return verifytest.Call("divide", args{"parts": parts, "rest": " Wire them. ", "reason": "Two parts."})
	}
	by := journal.ModelRef{Model: "planner", Family: "cedar"}
	for name, c := range map[string]struct {
		coordinator verifytest.Script
		want        journal.SprintDivided
	}{
		"after a refused split": {
			roletest.Turns(divide(tasks[0]), divide(tasks...)),
			journal.SprintDivided{By: by, Reason: "Two parts.", Tasks: tasks, Rest: "Wire them."},
		},
		"keep ignores unchecked parts": {
			verifytest.Call("keep", args{"parts": tasks, "reason": "Too small."}),
			journal.SprintDivided{By: by, Reason: "Too small."},
		},
		"no coordinator": {verifytest.Fail(llm.Permanent, "bad key"), journal.SprintDivided{}},
	} {
		t.Run(name, func(t *testing.T) {
			fleet := verifytest.NewFleet(t)
			fleet.Add(llm.Coordinator, by.Model, by.Family, c.coordinator)
			conversation := advisor.Conversation{
				Models:     fleet.Router(),
				Log:        fleet.Log,
				Pool:       pool,
				Caller:     llm.Caller{Role: llm.Coordinator, Thread: "divide"},
				Commit:     commit,
				FocusFiles: wide.Allows,
			}
			got, err := Divide(t.Context(), conversation, wide, wide.Goal)
			if err != nil || !reflect.DeepEqual(got, c.want) {
				t.Errorf("got %+v and the error %v, want %+v", got, err, c.want)
			}
		})
	}
}

func TestJoinTakesOnlyEachTasksOwnFiles(t *testing.T) {
	pool, base := roletest.NewPool(t, map[string]string{"src/README.md": "# Calculator\n"})
	scripts := map[string]verifytest.Script{
		"wide/work+a": roletest.Turns(
			verifytest.Call("write", args{"path": "src/a", "content": "a\n"}),
			verifytest.Call("finish", args{"summary": "Built a.", "files": []string{"src/a"}})),
		"wide/work+b": roletest.Turns(
			verifytest.Call("shell", args{"command": "touch src/b src/stray"}),
			verifytest.Call("ask", args{"question": "May I?"})),
	}
	fleet := verifytest.NewFleet(t)
	fleet.Add(llm.Worker, "author", "ash", func(req llm.Request) (llm.Reply, error) { return scripts[req.Caller.Thread](req) })
	w := worker.Worker{Models: fleet.Router(), PromptBytes: 100_000, Log: fleet.Log.For(wide.ID), Pool: pool}
	w.Sprint.Sprint = wide
	w.Sprint.Workspace.Base = base
	w.Sprint.Division.Divided = &journal.SprintDivided{Tasks: []journal.Task{task("a", "src/a"), task("b", "src/b")}}
	laneSpec := func(task journal.Task) workspace.LaneSpec {
		return workspace.LaneSpec{
			Sprint: "wide+" + task.ID,
			Base:   base,
			Ignore: func(string) bool { return false },
			Save:   func(context.Context, string) error { return nil },
		}
	}

	joined, err := RunTasks(t.Context(), w, laneSpec, 2)
	roletest.Must(t, err)
	want := []journal.TaskResult{
		{Task: "a", Summary: "Built a.", Files: []string{"src/a"}},
		{Task: "b", Question: "May I?", Files: []string{"src/b"}},
	}
	if !reflect.DeepEqual(joined.TaskResults, want) {
		t.Errorf("the results are %+v, want %+v", joined.TaskResults, want)
	}
	changes, err := pool.Clone.Changes(t.Context(), base, joined.Tree)
	if !slices.Equal(git.Paths(changes), []string{"src/a", "src/b"}) {
		t.Errorf("the join changes %v, %v", changes, err)
	}

	// If the sprint was changed meanwhile, the lanes are joined as they are, and no worker is told of the change.
	w.Sprint.Division.JoinNow = true
	w.Sprint.Steering.Amendments = 1
	again, err := RunTasks(t.Context(), w, laneSpec, 2)
	roletest.Must(t, err)
	if again.Tree != joined.Tree || fleet.Calls("author") != 4 {
		t.Errorf("the tree is %s, want %s, after %d calls", again.Tree, joined.Tree, fleet.Calls("author"))
	}
	verifytest.WantContains(t, again.TaskResults[0].Question, "The task was changed")
}
