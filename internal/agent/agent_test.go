package agent

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/model/route"
	"bob/internal/record/journal"
)

// fakeModels stands in for the router and the budget: the first model that is not excluded replies, and its
// reply is recorded.
type fakeModels struct {
	log   journal.Log
	names []string
	reply func(model string, req llm.Request) ([]llm.ToolCall, error)

	// replied holds the names of the models that replied, in order.
	replied string
	last    llm.Request
	looks   int
}

func (m *fakeModels) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	i := slices.IndexFunc(m.names, func(name string) bool { return req.ExcludeModels[name] == "" })
	if i < 0 {
		return llm.Reply{}, &route.NoModelError{}
	}
	model := m.names[i]
	calls, err := m.reply(model, req)
	if err != nil {
		return llm.Reply{}, err
	}
	m.replied += model
	m.last = req
	return llm.Reply{}, m.log.Append(ctx, journal.MessageAdded{InThread: journal.InThread{Thread: req.Caller.Thread},
		Message: llm.Message{From: llm.Assistant, Calls: calls}, By: journal.ModelRef{Model: model}})
}

func setUp(t *testing.T) (Agent, *fakeModels) {
	t.Parallel()
	j, err := journal.Open(t.Context(), filepath.Join(t.TempDir(), "journal.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { j.Close() })
	m := &fakeModels{log: j.Log("run"), names: []string{"a", "b"}}
	look := NewTool("look", "", `{"required": ["at"]}`, func(context.Context, struct{ At int }) (string, error) {
		m.looks++
		return fmt.Sprintf("%s in %dms", strings.Repeat("x", 1000), m.looks), nil
	})
	done := NewTool("done", "", `{}`, func(context.Context, struct{}) (string, error) { return "ok", nil })
	return Agent{Models: m, Log: m.log, Caller: llm.Caller{Thread: "talk"}, Tools: []Tool{look, done.Final()}, MaxTurns: 10}, m
}

var (
	brief = Note{Key: "brief", Text: "Work.", Keep: true}
	done  = []llm.ToolCall{{Name: "done", Args: "{}"}}
)

func look(at int) []llm.ToolCall {
	return []llm.ToolCall{{Name: "look", Args: fmt.Sprintf(`{"at": %d}`, at)}}
}

func (m *fakeModels) requireFinish(t *testing.T, a Agent, replied string) Outcome {
	t.Helper()
	out, err := a.Run(t.Context(), brief)
	if err != nil || m.replied != replied || out.Last.Model != replied[len(replied)-1:] || out.Call.Name != "done" {
		t.Fatalf("%q replied, want %q; got %+v, %v", m.replied, replied, out, err)
	}
	return out
}

func TestCountersSurviveARestartBeforeEveryCall(t *testing.T) {
	for cause, c := range map[string]struct {
		calls func(turn int) []llm.ToolCall
		turns int
	}{
		"kept repeating":         {func(int) []llm.ToolCall { return look(0) }, 1 + maxRepeats},
		"the same calls":         {func(turn int) []llm.ToolCall { return look(turn % 2) }, 2 + maxRepeats},
		"without a usable tool":  {func(int) []llm.ToolCall { return nil }, maxUnusableReplies},
		"4 replies in a row":     {func(turn int) []llm.ToolCall { return []llm.ToolCall{{Name: "look", Args: "{"}} }, maxUnusableReplies},
		"took 10 turns without ": {look, 10},
	} {
		t.Run(cause, func(t *testing.T) {
			a, m := setUp(t)
			errKilled := errors.New("killed")
			alive := false
			m.reply = func(model string, _ llm.Request) ([]llm.ToolCall, error) {
				if model == "b" {
					return done, nil
				}
				alive = !alive
				if !alive {
					return nil, errKilled
				}
				return c.calls(len(m.replied)), nil
			}
			for range c.turns - 1 {
				if _, err := a.Run(t.Context(), brief); !errors.Is(err, errKilled) {
					t.Fatalf("got %v after %q", err, m.replied)
				}
			}
			out := m.requireFinish(t, a, strings.Repeat("a", c.turns)+"b")
			if !strings.Contains(m.last.ExcludeModels["a"], cause) || len(out.By) != 2 {
				t.Errorf("excluded %q, with the authors %v", m.last.ExcludeModels, out.By)
			}
		})
	}
}

func TestTheThirdSameCallIsWarned(t *testing.T) {
	a, m := setUp(t)
	m.reply = func(_ string, req llm.Request) ([]llm.ToolCall, error) {
		if strings.Contains(req.Messages[len(req.Messages)-1].Text, "you have made this call before") {
			return done, nil
		}
		return look(0), nil
	}
	m.requireFinish(t, a, "aaaa")
}

func TestAFallbackGetsItsOwnTurns(t *testing.T) {
	a, m := setUp(t)
	m.reply = func(string, llm.Request) ([]llm.ToolCall, error) {
		switch len(m.replied) {
		case 8:
			m.names = []string{"b"}
		case 12:
			return done, nil
		}
		return look(len(m.replied)), nil
	}
	m.requireFinish(t, a, "aaaaaaaaabbbb")
}

func TestAFinishedTurnIsNotPaidForAgain(t *testing.T) {
	a, m := setUp(t)
	m.reply = func(string, llm.Request) ([]llm.ToolCall, error) { return append(look(0), done...), nil }
	m.requireFinish(t, a, "a")
	m.requireFinish(t, a, "a")
	if _, err := a.Run(t.Context(), brief, Note{Key: "more", Text: "More."}); err != nil || m.replied != "aa" || m.looks != 2 {
		t.Errorf("%q replied, with %d looks: %v", m.replied, m.looks, err)
	}
}

func TestAFinalCallCountsOnlyAloneAndLast(t *testing.T) {
	a, m := setUp(t)
	m.reply = func(string, llm.Request) ([]llm.ToolCall, error) {
		return [][]llm.ToolCall{slices.Concat(done, done), slices.Concat(done, look(0)), done}[len(m.replied)], nil
	}
	m.requireFinish(t, a, "aaa")
}

func TestExcludingEveryModelFailsAndThenResets(t *testing.T) {
	a, m := setUp(t)
	m.reply = func(string, llm.Request) ([]llm.ToolCall, error) { return nil, nil }
	_, err := a.Run(t.Context(), brief)
	if _, ok := errors.AsType[*route.NoModelError](err); !ok {
		t.Fatalf("got %v", err)
	}
	m.reply = func(string, llm.Request) ([]llm.ToolCall, error) { return done, nil }
	m.requireFinish(t, a, "aaaabbbba")
}

func TestUntrimmableConversationIsSplitOrFallsBack(t *testing.T) {
	a, m := setUp(t)
	m.reply = func(model string, _ llm.Request) ([]llm.ToolCall, error) {
		if model == "a" {
			return nil, &route.TooLongError{Model: model, PromptBytes: 10, Cause: "too long"}
		}
		return done, nil
	}
	a.CanSplit = true
	_, err := a.Run(t.Context(), brief)
	if _, ok := errors.AsType[*route.TooLongError](err); !ok {
		t.Fatalf("got %v", err)
	}
	a.CanSplit = false
	m.requireFinish(t, a, "b")
}

func TestFailOnStallEndsTheRunUntrimmed(t *testing.T) {
	a, m := setUp(t)
	a.FailOnStall = true
	stalled := 0
	m.reply = func(model string, req llm.Request) ([]llm.ToolCall, error) {
		switch {
		case len(m.replied) < 8:
			return look(len(m.replied)), nil
		case stalled == 0 && req.FailOnStall:
			stalled = req.Size()
			return nil, &route.TooLongError{Model: model, PromptBytes: stalled / 2, Stalled: true}
		}
		return done, nil
	}
	_, err := a.Run(t.Context(), brief)
	if _, ok := errors.AsType[*route.TooLongError](err); !ok {
		t.Fatalf("got %v", err)
	}
	m.requireFinish(t, a, "aaaaaaaaa")
	if m.last.Size() != stalled {
		t.Errorf("the request went from %d bytes to %d", stalled, m.last.Size())
	}
}
