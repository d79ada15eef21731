package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"bob/internal/base/testkit"
)

type recalled struct {
	Results []struct {
		Path, Text string
		Line       int
	}
	Mode, Job string
	Warnings  []string
}

// notesWorld returns a world whose repository holds the files, and must not change. It is not yet added to the memory.
func notesWorld(t *testing.T, all files) *world {
	w := newWorld(t)
	w.commit(all)
	testkit.RequireUnchanged(t, w.repo)
	return w
}

func (w *world) recall(args ...string) recalled {
	w.Helper()
	return reported[recalled](w, 0, append([]string{"memory", "search"}, args...)...)
}

// embeds gives the fleet a scripted embedder, whose vector is a bag of words in which "automobile" counts as "car".
// The function spoil may change an item of a reply, or return false to reject the call.
func (w *world) embeds(spoil func(r *http.Request, text string, item doc) bool) {
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		var asked struct{ Input []string }
		err := json.NewDecoder(r.Body).Decode(&asked)
		if err != nil || r.URL.Path != "/embeddings" || r.Header.Get("Authorization") != "Bearer "+key {
			http.Error(out, "not an embeddings call", http.StatusNotFound)
			return
		}
		var items []doc
		for i, text := range slices.Backward(asked.Input) {
			v := make([]any, 256)
			for j := range v {
				v[j] = 0
			}
			for _, word := range strings.Fields(strings.ReplaceAll(text, "automobile", "car")) {
				v[sha256.Sum256([]byte(word))[0]] = 1
			}
			items = append(items, doc{"index": i, "embedding": v})
			if !spoil(r, text, items[len(items)-1]) {
				const tooLarge = `{"error":{"code":500,"message":"input is too large to process. increase the physical batch size"}}`
				http.Error(out, tooLarge, http.StatusInternalServerError)
				return
			}
		}
		_ = json.NewEncoder(out).Encode(doc{"data": items, "usage": doc{"prompt_tokens": 1000}})
	}))
	w.Cleanup(server.Close)
	w.set("providers", "vectors", doc{"kind": "openai", "base_url": server.URL, "key_env": "TEST_KEY"})
	w.set("models", "mini", doc{"provider": "vectors", "id": "mini", "family": "bert", "tier": "commodity",
		"price": doc{"input": 1, "output": 1000}})
	w.set("roles", "embedder", []string{"mini"})
}

func TestMemoryWithNoFleet(t *testing.T) {
	w := notesWorld(t, files{"a.md": "\nThe heron \x1b[2Jwaits.\n", ".gitignore": "*.log", "b.log": "heron"})
	w.env = append(w.env, "BOB_FLEET=")
	w.wantContains(w.bob(0, "memory", "add", "."), "my repo", "1 file,", "skipped b.log: ignored")
	found := w.recall("herons")
	wantEqual(w, "found", fmt.Sprint(found.Results, found.Mode, found.Warnings),
		"[{"+w.git("rev-parse", "--show-toplevel")+"/a.md The heron \x1b[2Jwaits. 2}]words[]")
	w.wantContains(w.bob(0, "memory", "search", "heron"), "a.md:2\n", "│ The heron waits.")

	note := reported[struct{ ID string }](w, 0, "memory", "remember", "Egrets", "wade.")
	w.wantContains(w.bob(0, "memory", "list"), note.ID, "Egrets wade.", "my repo")
	w.wantContains(w.bob(0, "memory", "export"), "> Egrets wade.")
	wantEqual(w, "found among the notes alone", fmt.Sprint(w.recall("heron egret", "--corpus", "remembered").Results),
		"[{memory:"+note.ID+" Egrets wade. 1}]")
	w.bob(0, "memory", "forget", w.recall("egret").Results[0].Path)
	w.bob(0, "memory", "forget", "my repo")
	wantEqual(w, "found after forgetting", len(w.recall("heron egret").Results), 0)
	w.bob(2, "memory", "search", "heron", "--corpus", "my repo")

	w.env = append(w.env, "BOB_HOME="+w.repo+"/state")
	w.wantContains(w.bob(2, "memory", "add", "."), "never writes in a corpus")
}

func TestMemoryWithAnEmbedder(t *testing.T) {
	w := notesWorld(t, files{"car.md": "the red car", "fig.md": "a ripe fig", "long.md": strings.Repeat("word ", 60)})
	w.set("providers", "loop", doc{"kind": "openai", "base_url": w.server.URL, "key_env": "UNSET_KEY"})
	var bad atomic.Pointer[[]any]
	var calls atomic.Int32
	w.embeds(func(r *http.Request, text string, item doc) bool {
		if v := bad.Load(); v != nil {
			item["embedding"] = *v
		}
		if item["index"] == 0 && strings.HasSuffix(r.Header.Get("X-Bob-Call"), "//embedder") {
			calls.Add(1)
		}
		return len(text) < 250
	})
	w.wantContains(w.bob(0, "memory", "add", "."), "3 with a vector", "Embedding cost")
	calls.Store(0)
	// This cap would be too low if bob reserved money for output tokens, which an embedder does not have.
	found := w.recall("automobile", "--run-usd", "0.01")
	wantEqual(w, "found", fmt.Sprint(found.Mode, found.Warnings, found.Results[0].Text, calls.Load()), "hybrid[]the red car1")
	wantEqual(w, "the cost", reported[bill](w, 0, "receipts", found.Job).Metered, 0.001)
	w.wantContains(w.bob(1, "doctor"), "mini: gave vectors of dimension 256")

	refused := func(why string, flags ...string) recalled {
		t.Helper()
		p := w.start(append([]string{"memory", "search", "ripe automobile", "--json"}, flags...)...)
		p.wantExit(0)
		var found recalled
		w.must(json.Unmarshal([]byte(p.stdout.String()), &found))
		w.wantContains(p.stderr.String(), why, "words alone")
		w.wantContains(fmt.Sprint(found.Warnings), why)
		wantEqual(w, "found", fmt.Sprint(found.Mode, " ", len(found.Results)), "words 1")
		return found
	}
	refused("budget", "--run-usd", "0.00001")
	spent := w.bob(1, "memory", "reindex", "--run-usd", "0.00001")
	w.wantContains(spent, "Raise it with --run-usd")
	w.wantAbsent(spent, "bob resume")
	for why, v := range map[string][]any{"NaN": {1, nil}, "zero": {0, 0}, "the same vector": {1, 2}} {
		bad.Store(&v)
		found = refused(why)
	}
	wantEqual(w, "the fallback", reported[bill](w, 0, "receipts", found.Job).Fallbacks[0].To, "words")
	w.wantContains(w.bob(1, "memory", "reindex"), "3 with a vector")
	bad.Store(nil)

	w.fleet["models"].(doc)["mini"].(doc)["id"] = "maxi"
	refused("bob memory reindex")
	w.bob(0, "memory", "reindex")
	wantEqual(w, "the mode after a reindex", w.recall("automobile").Mode, "hybrid")
	w.set("providers", "vectors", doc{"kind": "openai", "base_url": w.server.URL, "key_env": "UNSET_KEY"})
	refused("UNSET_KEY is not set")
	w.set("providers", "vectors", doc{"kind": "anthropic", "base_url": w.server.URL})
	refused("kind anthropic has no embeddings")
}

func TestMemorySurvivesAKillAndConcurrentWriters(t *testing.T) {
	w := newWorld(t)
	const n = 3000
	all := files{}
	for i := range n / 10 {
		all[fmt.Sprint(i, ".md")] = strings.Repeat(fmt.Sprintf("plum%d plum %s\n", i, strings.Repeat("-", 1500)), 10)
	}
	w.write(w.repo, all)
	testkit.RequireUnchanged(t, w.repo)

	p := w.start("memory", "add", ".")
	w.waitFor("the index grew", func() bool {
		info, err := os.Stat(w.path("state/memory.db-wal"))
		return err == nil && info.Size() > 500_000
	})
	_ = p.Process.Kill()
	_ = p.Wait()

	concurrent := []*process{
		w.start("memory", "add", "."),
		w.start("memory", "search", "plum"),
		w.start("memory", "remember", "One."),
		w.start("memory", "remember", "Two."),
	}
	for _, p := range concurrent {
		p.wantExit(0)
	}
	w.wantContains(w.bob(0, "memory", "list"), fmt.Sprintf("%d files, %d passages", n/10, n), "One.", "Two.")
	wantEqual(w, "the passages of one file", len(w.recall("plum7", "--limit", "99").Results), 10)
}

func TestMemoryKeepsTheVectorsFromBeforeAKill(t *testing.T) {
	all := files{}
	for i := range 20 {
		all[fmt.Sprint(i, ".md")] = fmt.Sprintf("plum%d tree%d", i, i)
	}
	w := notesWorld(t, all)
	var texts atomic.Int32
	victim := make(chan *process, 1)
	w.embeds(func(_ *http.Request, text string, _ doc) bool {
		if !strings.HasPrefix(text, "plum") {
			return true
		}
		// The twentieth text is the last of the second call.
		if n := texts.Add(1); n == 20 {
			_ = (<-victim).Process.Kill()
		}
		return true
	})
	p := w.start("memory", "add", ".")
	victim <- p
	p.wantExit(killed)
	w.wantContains(w.bob(0, "memory", "list"), "20 passages, 15 with a vector")
	w.wantContains(w.bob(0, "memory", "add", "."), "20 with a vector")
	wantEqual(w, "the texts sent", texts.Load(), 25)
}
