package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/base/testkit/pg"
	"bob/internal/record/db"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, where string) *Journal {
	t.Helper()
	j, err := Open(t.Context(), where)
	check(t, err)
	t.Cleanup(func() { j.Close() })
	return j
}

func wantTotals(t *testing.T, log Log, events int, account string, balance int64) {
	t.Helper()
	entries, err := log.AllEvents(t.Context(), 0)
	check(t, err)
	got, err := log.Balance(t.Context(), account)
	check(t, err)
	if len(entries) != events || got != balance {
		t.Errorf("%d events and a balance of %d, want %d and %d", len(entries), got, events, balance)
	}
}

func TestStore(t *testing.T) {
	pg.Both(t, map[string]func(*testing.T, string){
		"a write is all or noEvents":           aWriteIsAllOrNothing,
		"every kind is read back":              everyKindIsReadBack,
		"runs and threads are kept apart":      runsAndThreadsAreKeptApart,
		"a newer journal is refused":           aNewerJournalIsRefused,
		"handles opened at once share one cap": handlesOpenedAtOnceShareOneCap,
		"lists are in order":                   listsAreInOrder,
	})
}

func listsAreInOrder(t *testing.T, where string) {
	j := open(t, where)
	ctx := t.Context()
	for _, run := range [][2]string{{"b", "/one"}, {"a", "/two"}, {"c", "/one"}} {
		log, err := j.Begin(ctx, run[0], RunStarted{Repo: run[1]}, nil)
		check(t, err)
		notText := MessageAdded{InThread: InThread{"y"}, Message: llm.Message{Text: "\x00 \xff"}}
		check(t, log.For("s").Append(ctx, MessageAdded{InThread: InThread{"z"}}, notText))
	}
	for _, job := range []string{"plan-2", "planet-1", "plan-1", "plan"} {
		check(t, j.Log(job).Append(ctx, Warned{}))
	}
	is := func(want string) func([]string, error) {
		return func(got []string, err error) {
			t.Helper()
			if strings.Join(got, " ") != want || err != nil {
				t.Errorf("got %v and %v, want %s", got, err, want)
			}
		}
	}
	is("c a b")(j.Runs(ctx, ""))
	is("c b")(j.Runs(ctx, "/one"))
	is("plan-1 plan-2")(j.Jobs(ctx, "plan"))
	is("z y")(j.Log("a").For("s").Conversations(ctx))
	if last, err := j.Last(ctx); last != 13 {
		t.Errorf("the last event is %d, %v", last, err)
	}
}

func aWriteIsAllOrNothing(t *testing.T, where string) {
	log := open(t, where).Log("run")
	check(t, log.Charge(t.Context(), []Charge{{"a", 1, 0}, {"b", 10, 10}}, Warned{}))

	err := log.Charge(t.Context(), []Charge{{"a", 1, 0}, {"b", 1, 10}}, Warned{})
	if over, ok := errors.AsType[*OverCapError](err); !ok || over.Account != "b" || over.Balance != 10 {
		t.Errorf("got %v, want the refusal of b at 10", err)
	}
	unwritable := MessageAdded{Message: llm.Message{Echo: &llm.Echo{Data: json.RawMessage("{")}}}
	if log.Charge(t.Context(), []Charge{{"a", 1, 0}}, Warned{}, unwritable) == nil {
		t.Error("an event that is not JSON was accepted")
	}
	wantTotals(t, log, 1, "a", 1)
}

func everyKindIsReadBack(t *testing.T, where string) {
	j := open(t, where)
	var events []Event
	for kind := range decoders {
		e, err := decode(kind, []byte("{}"))
		check(t, err)
		events = append(events, e)
	}
	check(t, j.Log("run").For("sprint").Append(t.Context(), events...))
	entries, err := j.Log("run").AllEvents(t.Context(), 0)
	check(t, err)
	for i, e := range events {
		if got := entries[i]; got.Sprint != "sprint" || reflect.TypeOf(got.Event) != reflect.TypeOf(e) {
			t.Errorf("%T came back as %+v", e, got)
		}
	}
}

func runsAndThreadsAreKeptApart(t *testing.T, where string) {
	j := open(t, where)
	log := j.Log("run")
	said := MessageAdded{InThread: InThread{"talk"}}
	check(t, errors.Join(log.Append(t.Context(), Warned{}, said, said), j.Log("other").Append(t.Context(), Warned{}, said)))
	events, err := log.Events(t.Context(), 0)
	check(t, err)
	thread, err := log.Thread(t.Context(), "talk", 2)
	check(t, err)
	if len(events) != 1 || len(thread) != 1 || thread[0].Seq != 3 {
		t.Errorf("got %+v and %+v", events, thread)
	}
}

func TestRedactedKeysNeverReachTheDisk(t *testing.T) {
	const key = "made-up-key-0123456789"
	dir := t.TempDir()
	j := open(t, filepath.Join(dir, "journal.db"))
	j.Redact(key, "ollama", "")
	toolCall := MessageAdded{Message: llm.Message{Calls: []llm.ToolCall{{Args: key}}}}
	check(t, j.Log("run").Append(t.Context(), Warned{Text: "ollama got " + key + key}, toolCall))
	entries, err := j.Log("run").Events(t.Context(), 0)
	check(t, err)
	if got := entries[0].Event; got != (Warned{Text: "ollama got [key][key]"}) {
		t.Errorf("got %+v", got)
	}
	files, err := os.ReadDir(dir)
	check(t, err)
	for _, f := range files {
		if data, err := os.ReadFile(filepath.Join(dir, f.Name())); err != nil || strings.Contains(string(data), key) {
			t.Errorf("%s holds the key, or cannot be read: %v", f.Name(), err)
		}
	}
}

func aNewerJournalIsRefused(t *testing.T, where string) {
	j := open(t, where)
	_, err := j.db.ExecContext(t.Context(), `
		INSERT INTO events (run, sprint, thread, at, kind, data) VALUES ('run', '', '', 0, 'from_the_future', '{}');
		INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`)
	check(t, err)
	if _, err := j.Log("run").Events(t.Context(), 0); !errors.Is(err, db.ErrNewer) {
		t.Errorf("reading an unknown kind gave %v", err)
	}
	if _, err := Open(t.Context(), where); !errors.Is(err, db.ErrNewer) {
		t.Errorf("opening a later schema gave %v", err)
	}
}

func handlesOpenedAtOnceShareOneCap(t *testing.T, where string) {
	const handles, tries, limit = 3, 20, 25
	var accepted atomic.Int64
	var all sync.WaitGroup
	for h := range handles {
		all.Go(func() {
			log := open(t, where).Log("run")
			for range tries {
				err := log.Charge(t.Context(), []Charge{{"day", 1, limit}}, Warned{Text: fmt.Sprint(h)})
				_, over := errors.AsType[*OverCapError](err)
				if err == nil {
					accepted.Add(1)
				} else if !over {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	if accepted.Load() != limit {
		t.Errorf("%d charges were accepted, want %d", accepted.Load(), limit)
	}
	wantTotals(t, open(t, where).Log("run"), limit, "day", limit)
}

func TestMoneyShowsSmallCosts(t *testing.T) {
	for usd, want := range map[float64]string{0: "$0.00", 0.00001: "<$0.0001", 0.0123: "$0.0123", 2.076: "$2.08", 1e30: "$1000000.00"} {
		if got := USD(usd).String(); got != want {
			t.Errorf("%v shows as %s, want %s", usd, got, want)
		}
	}
}
