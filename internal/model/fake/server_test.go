package fake_test

import (
	"errors"
	"testing"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/fake"
	"bob/internal/model/provider"
)

func TestStepsFollowTheConversationAndAreBilled(t *testing.T) {
	script := fake.Steps(fake.Shell("ls"), fake.Error(401, "invalid_api_key", "No."))
	server, err := fake.Serve(map[string]fake.Model{"m": script})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	client, err := provider.New(&fleet.Model{ID: "m", Provider: &fleet.Provider{Kind: fleet.OpenAI, BaseURL: server.URL}}, time.Minute)
	if err != nil {
		t.Fatal(err)
	}

	req := llm.Request{Caller: llm.Caller{Run: "r", Sprint: "s"}, Messages: []llm.Message{{From: llm.User, Text: "Look."}}}
	var reply llm.Reply
	// The same conversation gets the same step, however often it is sent.
	for i := range 2 {
		reply, err = client.Complete(t.Context(), req)
		if err != nil || len(reply.Message.Calls) != 1 || reply.Message.Calls[0].Args != `{"command":"ls"}` {
			t.Fatalf("got %+v, %v; want the first step", reply, err)
		}
		call := server.Calls()[i]
		if call.Sprint != "s" || !call.Says("Look.") || int64(call.Billed.Prompt+call.Billed.Completion) != reply.Usage.Total() {
			t.Errorf("recorded %+v for the usage %+v", call, reply.Usage)
		}
	}

	req.Messages = append(req.Messages, reply.Message)
	_, err = client.Complete(t.Context(), req)
	if f, ok := errors.AsType[*llm.Failure](err); !ok || f.Class != llm.Permanent {
		t.Errorf("got %v, want the second step's error", err)
	}
}
