// Package fake is a loopback provider whose replies are scripted. The demo and the tests reach it over real
// HTTP, as they would a vendor. Start reading at [Serve] and [Steps].
package fake

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// Model returns the reply to a call.
type Model func(Call) Reply

// Server serves scripted models over the Chat Completions API.
type Server struct {
	// URL is the base_url to put in a fleet file.
	URL  string
	http *http.Server

	mu     sync.Mutex
	models map[string]Model
	calls  []Call
}

// Serve starts a server on a free port.
func Serve(models map[string]Model) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + listener.Addr().String() + "/v1", models: models}
	s.http = &http.Server{Handler: s}
	go s.http.Serve(listener) //nolint:errcheck // it ends only with Close
	return s, nil
}

// Close stops the server.
func (s *Server) Close() error { return s.http.Close() }

// Set adds or replaces a model.
func (s *Server) Set(id string, m Model) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.models[id] = m
}

// Calls lists the calls that were received, in order.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	call := Call{Size: len(body), Done: r.Context().Done()}
	if err != nil || json.Unmarshal(body, &call) != nil {
		http.Error(w, "unreadable request", http.StatusBadRequest)
		return
	}
	if label := strings.Split(r.Header.Get("X-Bob-Call"), "/"); len(label) == 3 {
		call.Run = label[0]
		call.Sprint = label[1]
	}
	s.mu.Lock()
	model := s.models[call.Model]
	n := len(s.calls)
	s.calls = append(s.calls, call)
	s.mu.Unlock()

	reply := Error(http.StatusNotFound, "model_not_found", "no such model")
	if model != nil {
		reply = model(call)
	}
	if reply.Status != 0 {
		w.WriteHeader(reply.Status)
		_, _ = io.WriteString(w, reply.Text)
		return
	}
	usage := Usage{Prompt: call.promptTokens(), Completion: cmp.Or(reply.Tokens, (len(reply.Text)+len(reply.Args))/4+10)}
	s.mu.Lock()
	s.calls[n].Billed = usage
	s.mu.Unlock()
	writeStream(w, call, reply, usage)
}

// Usage is the tokens that a call was billed, at four bytes or one patch of an image each.
type Usage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
}

func writeStream(w http.ResponseWriter, call Call, reply Reply, usage Usage) {
	type choice struct {
		Delta  Message `json:"delta"`
		Finish string  `json:"finish_reason"`
	}
	c := choice{Delta: Message{Role: "assistant", Content: reply.Text}, Finish: "stop"}
	if reply.Tool != "" {
		c.Finish = "tool_calls"
		c.Delta.Calls = []ToolCall{{ID: fmt.Sprint("call_", len(call.Messages)), Function: Function{reply.Tool, reply.Args}}}
	}
	c.Finish = cmp.Or(reply.Finish, c.Finish)
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", encode(struct {
		Model   string   `json:"model"`
		Choices []choice `json:"choices"`
		Usage   Usage    `json:"usage"`
	}{call.Model, []choice{c}, usage}))
}

func encode[T any](value T) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // a script holds only values that JSON can encode
	}
	return string(data)
}
