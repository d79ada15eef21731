package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"bob/internal/model/fake"
)

// echoes is a worker that runs trivial commands, and then builds its sprint.
func echoes(turns int) fake.Model {
	var commands []fake.Reply
	for n := range turns {
		commands = append(commands, fake.Shell(fmt.Sprint("echo ", n)))
	}
	return func(c fake.Call) fake.Reply { return rounds(commands, round(module(c.Sprint)))(c) }
}

// exchange is one request, as the provider received it.
type exchange struct {
	arrived, answered time.Time
	body              []byte
}

// converse runs a sprint that begins with some tool turns. It returns the time from
// each of their replies to the next request, and the requests around them.
func converse(b *testing.B, turns int) (gaps []time.Duration, seen []exchange) {
	w := speedWorld(b)
	w.model("author", "ash", echoes(turns))
	var mu sync.Mutex
	tap := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // the server refuses one that is cut short
		arrived := time.Now()
		r.Body = io.NopCloser(bytes.NewReader(body))
		w.server.ServeHTTP(out, r)
		mu.Lock()
		defer mu.Unlock()
		seen = append(seen, exchange{arrived, time.Now(), body})
	}))
	defer tap.Close()
	w.set("providers", "loop", doc{"kind": "openai", "base_url": tap.URL + "/v1", "key_env": "TEST_KEY"})
	w.spendOnRun()
	w.wantContains(string(seen[turns].body), fmt.Sprintf(`"%d\n[exit 0]"`, turns-1))
	for i := range turns {
		gaps = append(gaps, seen[i+1].arrived.Sub(seen[i].answered))
	}
	return gaps, seen[:turns+1]
}

// repeated returns the share of the input that only repeats the start of the previous request. The input is
// the tools and then the messages, which is the order in which providers cache them.
func repeated(b *testing.B, seen []exchange) float64 {
	var last []byte
	var again, all int
	for _, e := range seen {
		var request struct{ Tools, Messages json.RawMessage }
		if err := json.Unmarshal(e.body, &request); err != nil {
			b.Fatal(err)
		}
		input := append(request.Tools, request.Messages...)
		n := 0
		for n < min(len(input), len(last)) && input[n] == last[n] {
			n++
		}
		again = again + n
		all = all + len(input)
		last = input
	}
	return float64(again) / float64(all)
}

func turnSpeed(b *testing.B) {
	var medians []time.Duration
	var gaps []time.Duration
	var seen []exchange
	for range 3 {
		gaps, seen = converse(b, 30)
		medians = append(medians, median(gaps))
	}
	peers := peers(b)
	turn := ms(median(medians))
	compare("A tool turn", turn, "Codex", peers["codex"].turnMS, "ms", 0.25)
	if pi, known := peers["pi"]; known {
		compare("A tool turn", turn, "pi", pi.turnMS, "ms", 0)
	}
	compare("The first request", float64(len(seen[0].body)), "pi", peers["pi"].firstBytes, "bytes", 1)
	share := repeated(b, seen)
	say("A repeated prefix, of the input of 30 turns: %.1f%%, target 90%%: %s", 100*share, verdict(share >= 0.9))

	gaps, _ = converse(b, 305)
	around := func(turn int) float64 { return ms(median(gaps[turn-6 : turn+5])) }
	compare("Turn 300", around(300), "turn 10", around(10), "ms", 2)
}

// memorySpeed has four workers hold a conversation of 30 turns at once.
func memorySpeed(b *testing.B) {
	var peaks []float64
	for range 3 {
		w := speedWorld(b)
		w.model("author", "ash", echoes(30))
		w.sprints(sprint("alpha"), sprint("beta"), sprint("gamma"), sprint("delta"))
		peaks = append(peaks, w.spendOnRun().peakMiB)
	}
	var leanest string
	peers := peers(b)
	for name, p := range peers {
		if leanest == "" || p.peakMiB < peers[leanest].peakMiB {
			leanest = name
		}
	}
	compare("Peak memory with four lanes", median(peaks), leanest+" with one", peers[leanest].peakMiB, "MiB", 0.5)
}
