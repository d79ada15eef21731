package doctor

import (
	"context"
	"reflect"
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/workspace/home/hometest"
)

type modelFunc func() (llm.Reply, error)

func (f modelFunc) Complete(context.Context, llm.Request) (llm.Reply, error) { return f() }

func TestProbeSaysWhatToFix(t *testing.T) {
	f := hometest.WriteFleet(t, hometest.Open(t), hometest.NoProvider)
	for _, c := range []struct {
		reply llm.Reply
		err   error
		fix   string
	}{
		{reply: llm.Reply{Message: llm.Message{Calls: []llm.ToolCall{{Name: "ping", Args: "{}"}}}}},
		{reply: llm.Reply{Message: llm.Message{Text: "pong"}}, fix: "tools: text"},
		{reply: llm.Reply{CutOff: true}, fix: "max_output"},
		{err: &llm.Failure{Class: llm.Transient}, fix: "base_url"},
		{err: &llm.Failure{Class: llm.Transient, Hint: "log in"}, fix: "log in"},
	} {
		got := probeTools(t.Context(), f.Models["author"], modelFunc(func() (llm.Reply, error) { return c.reply, c.err }), llm.Worker)
		if got.OK != (c.fix == "") || !strings.Contains(got.Fix, c.fix) {
			t.Errorf("got %+v, want the fix %q", got, c.fix)
		}
	}
}

func TestExposureCountsAFailedModelAsLost(t *testing.T) {
	f := hometest.WriteFleet(t, hometest.Open(t), hometest.NoProvider)
	f.Providers["other"] = &fleet.Provider{Name: "other"}
	want := []Exposure{{"fake", []llm.Role{llm.Critic, llm.Worker}}, {"other", []llm.Role{llm.Critic}}}
	if got := exposures(f, []Check{{Name: "author", OK: true}, {Name: "reviewer"}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
