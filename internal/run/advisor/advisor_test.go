package advisor_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/evidence/verify/verifytest"
	"bob/internal/model/budget"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/run/advisor"
	"bob/internal/run/roletest"
)

type advice struct{ Text string }

var adviseTool = agent.NewTool("advise", "Give advice.", `{"required": ["text"]}`, func(_ context.Context, a advice) (string, error) {
	if a.Text == "" {
		return "", agent.ToolError("Say something.")
	}
	return "Recorded.", nil
})

func advises(text string) verifytest.Script {
	return verifytest.Call("advise", verifytest.Args{"text": text})
}

func fails(err error) verifytest.Script {
	return func(llm.Request) (llm.Reply, error) { return llm.Reply{}, err }
}

func TestConversation(t *testing.T) {
	pool, commit := roletest.NewPool(t, map[string]string{"lib.sh": "twice() { :; }\n"})
	// start returns a conversation with a manager of the family "cedar".
	start := func(t *testing.T, manager verifytest.Script) (advisor.Conversation, *verifytest.Fleet) {
		fleet := verifytest.NewFleet(t)
		fleet.Add(llm.Manager, "boss", "cedar", manager)
		return advisor.Conversation{
			Models:     fleet.Router(),
			Log:        fleet.Log,
			Pool:       pool,
			Caller:     llm.Caller{Role: llm.Manager, Thread: "advice"},
			Commit:     commit,
			FocusFiles: func(string) bool { return true },
		}, fleet
	}
	propose := func(t *testing.T, c advisor.Conversation) (advisor.Proposal[advice], error) {
		return advisor.Propose[advice](t.Context(), c, "You advise.", "Help the worker.", adviseTool)
	}
	wantNoProposal := func(t *testing.T, c advisor.Conversation) {
		t.Helper()
		if got, err := propose(t, c); err != nil || got != (advisor.Proposal[advice]{}) {
			t.Errorf("got %+v and the error %v, want neither", got, err)
		}
	}

	t.Run("the model can only read, and a replay is free", func(t *testing.T) {
		c, fleet := start(t, roletest.Turns(
			verifytest.Call("shell", verifytest.Args{"command": "true"}),
			verifytest.Call("read", verifytest.Args{"path": "lib.sh"}),
			advises(""),
			advises("Double it.")))
		for range 2 {
			got, err := propose(t, c)
			if err != nil || got.Tool != "advise" || got.Args.Text != "Double it." || got.By.Model != "boss" || fleet.Calls("boss") != 4 {
				t.Fatalf("got %+v and the error %v after %d calls", got, err, fleet.Calls("boss"))
			}
		}
		verifytest.WantContains(t, fleet.Prompts("boss"),
			"Help the worker.\n\n# The repository", "The tools are: read, search, advise.", "twice() { :; }", "Say something.")
	})
	t.Run("an excluded family is not asked", func(t *testing.T) {
		c, _ := start(t, advises("Double it."))
		c.ExcludeFamilies = []string{"cedar"}
		wantNoProposal(t, c)
	})
	t.Run("a model that is gone is done without", func(t *testing.T) {
		c, _ := start(t, verifytest.Fail(llm.Permanent, "bad key"))
		wantNoProposal(t, c)
	})
	t.Run("a cap gives a warning", func(t *testing.T) {
		c, fleet := start(t, fails(&budget.CapError{}))
		wantNoProposal(t, c)
		warnings, err := journal.All[journal.Warned](t.Context(), fleet.Log, "")
		if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0].Text, "going on without the manager") {
			t.Errorf("the warnings are %v, %v", warnings, err)
		}
	})
	t.Run("a failure of this machine is an error", func(t *testing.T) {
		diskFull := errors.New("the disk is full")
		c, _ := start(t, fails(diskFull))
		if _, err := propose(t, c); !errors.Is(err, diskFull) {
			t.Errorf("got the error %v", err)
		}
	})
	t.Run("a required conversation fails without a model", func(t *testing.T) {
		c, fleet := start(t, verifytest.Fail(llm.Permanent, "bad key"))
		c.Required = true
		_, err := c.Run(t.Context(), "You plan.", "Plan it.", []agent.Tool{adviseTool.Final()}, agent.Note{Key: "later", Text: "And soon."})
		if _, ok := errors.AsType[*route.NoModelError](err); !ok {
			t.Errorf("got the error %v", err)
		}
		verifytest.WantContains(t, fleet.Prompts("boss"), "And soon.")
	})
}
