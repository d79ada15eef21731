package memory

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"

	"bob/internal/base/llm"
)

// fakeEmbedder is a scripted embedder. Its vector is a bag of words in which "automobile" counts as "car".
type fakeEmbedder struct {
	weights string
	window  int // in bytes
	spoil   func(text string, v []float32) []float32
	// The embedder fails on any text that contains poison.
	poison string
	err    error
	calls  atomic.Int32
	// texts counts the texts that were embedded, apart from probes.
	texts atomic.Int32
}

func (s *fakeEmbedder) Embed(_ context.Context, req llm.EmbedRequest) (reply llm.Embeddings, err error) {
	s.calls.Add(1)
	for _, text := range req.Texts {
		if s.window > 0 && len(text) > s.window {
			return llm.Embeddings{}, &llm.Failure{Class: llm.Overflow, Message: "too long"}
		}
		if s.poison != "" && strings.Contains(text, s.poison) {
			return llm.Embeddings{}, &llm.Failure{Class: llm.Transient, Message: "HTTP 500"}
		}
		v := make([]float32, 256)
		for _, word := range strings.Fields(strings.ReplaceAll(text, "automobile", "car")) {
			v[hash(s.weights + word)[0]]++
		}
		if s.spoil != nil {
			v = s.spoil(text, v)
		}
		reply.Vectors = append(reply.Vectors, v)
		if text != probeText && text != healthCheckText {
			s.texts.Add(1)
		}
	}
	return reply, s.err
}

func embedder(servers ...llm.EmbeddingModel) (e Embedder) {
	for i, s := range servers {
		e = append(e, &Model{Name: fmt.Sprint("e", i), ID: "mini", Context: 512, Model: s})
	}
	return e
}

func newCarFixture(t *testing.T) *fixture {
	s := newFixture(t, files{"n/car.md": "the red car", "n/fig.md": "a ripe fig"})
	s.add("n")
	return s
}

// wantHybrid searches for a synonym, checks that the embedder found it, and returns the warnings.
func (s *fixture) wantHybrid(e Embedder) []string {
	s.Helper()
	found := s.search("automobile", e)
	if found.Mode != Hybrid || !strings.HasSuffix(found.Results[0].Text, "red car") {
		s.Errorf("found %+v", found)
	}
	return found.Warnings
}

func (s *fixture) wantWordsOnly(e Embedder, why string) {
	s.Helper()
	vectors := s.count("vectors") + s.count("fingerprint")
	found := s.search("ripe automobile", e)
	s.wantContains(found.Warnings, why, wordsOnlyWarning)
	if found.Mode != Words || s.locations(found) != "n/fig.md:1" || s.count("vectors")+s.count("fingerprint") != vectors {
		s.Errorf("found %+v, with %d vectors", found, s.count("vectors"))
	}
}

func TestARenameEmbedsNothing(t *testing.T) {
	s := newCarFixture(t)
	model := &fakeEmbedder{}
	if warnings := s.wantHybrid(embedder(model)); len(warnings) > 0 || model.texts.Load() != 3 {
		t.Errorf("%d texts were embedded: %v", model.texts.Load(), warnings)
	}
	s.edit(func() error { return os.Rename(s.path("n/car.md"), s.path("n/ride.md")) })
	s.edit(func() error { return os.Remove(s.path("n/fig.md")) })
	s.wantHybrid(embedder(model))
	if model.texts.Load() != 4 || s.count("vectors") != 1 {
		t.Errorf("%d texts were embedded, and %d vectors are left", model.texts.Load(), s.count("vectors"))
	}
}

func TestBadVectorsAreNeverWritten(t *testing.T) {
	s := newCarFixture(t)
	for why, bad := range map[string][]float32{
		"zero": make([]float32, 256), "empty": nil, "constant": slices.Repeat([]float32{0.5}, 256), "NaN": {1, float32(math.NaN())},
		"no number": {1, float32(math.Inf(1))}, "dimension 256 and of 2": {1, 2}, "the same vector": append(make([]float32, 255), 1),
	} {
		s.wantWordsOnly(embedder(&fakeEmbedder{spoil: func(text string, v []float32) []float32 {
			// The probes get valid vectors, so that the model passes its first check.
			if text == probeText || text == healthCheckText {
				return v
			}
			return bad
		}}), why)
	}
	s.wantHybrid(embedder(&fakeEmbedder{}))
}

func TestValidVectorsMayBeEqual(t *testing.T) {
	for _, pair := range [][]string{{"Café au lait", "cafe  au\n\tlait"}, {"你好", "世界"},
		{strings.Repeat("a1", 99), strings.Repeat("b2", 99)}} {
		if _, err := validateVectors(pair, [][]float32{{1, 2}, {1, 2}}); err != nil {
			t.Errorf("%q: %v", pair, err)
		}
	}
}

func TestAnotherEmbedderNeedsAReindex(t *testing.T) {
	s := newCarFixture(t)
	s.wantHybrid(embedder(&fakeEmbedder{}))
	s.save(files{"n/new.md": "something new"})
	renamed := embedder(&fakeEmbedder{})
	renamed[0].ID = "maxi"
	s.wantWordsOnly(renamed, "it is maxi, and the index was made by mini")
	s.wantWordsOnly(embedder(&fakeEmbedder{spoil: func(_ string, v []float32) []float32 { return append(v, 0) }}), "dimension 257")
	other := embedder(&fakeEmbedder{weights: "other"})
	s.wantWordsOnly(other, "its weights are not those")

	warnings, err := s.Reindex(s.Context(), embedder(&fakeEmbedder{err: &llm.Failure{Message: "down"}}))
	s.wantContains(warnings, "down")
	if err != nil || s.count("vectors") != 2 {
		t.Errorf("%d vectors outlived an embedder that is down: %v", s.count("vectors"), err)
	}
	warnings, err = s.Reindex(s.Context(), other)
	warnings = append(warnings, s.wantHybrid(other)...)
	if err != nil || len(warnings) > 0 {
		t.Error(warnings, err)
	}
	s.wantWordsOnly(embedder(&fakeEmbedder{}), "its weights are not those")
}

func TestATextThatBreaksTheEmbedderCostsOnlyItsOwnVector(t *testing.T) {
	s := newCarFixture(t)
	s.wantHybrid(embedder(&fakeEmbedder{}))
	model := &fakeEmbedder{poison: "ripe"}
	if warnings, err := s.Reindex(s.Context(), embedder(model)); err != nil || len(warnings) > 0 || model.texts.Load() != 0 {
		t.Errorf("the same embedder was sent %d texts again: %v, %v", model.texts.Load(), warnings, err)
	}
	s.save(files{"n/a.md": "one plum", "n/bad.md": "a ripe pear", "n/z.md": "some quinces"})
	warnings, err := s.Reindex(s.Context(), embedder(model))
	s.wantContains(warnings, s.path("n/bad.md"), "HTTP 500")
	if err != nil || len(warnings) != 1 || s.count("vectors") != 4 {
		t.Errorf("%d vectors: %v, %v", s.count("vectors"), warnings, err)
	}
	s.wantContains(s.wantHybrid(embedder(model)), s.path("n/bad.md"), "1 passage without a vector")
	if warnings := s.wantHybrid(embedder(&fakeEmbedder{})); len(warnings) > 0 {
		t.Errorf("once the embedder is fixed: %v", warnings)
	}
}

func TestAFallbackMustHaveTheFingerprint(t *testing.T) {
	s := newCarFixture(t)
	down := &fakeEmbedder{err: &llm.Failure{Message: "down"}}
	// Only the first model may give an index its first vectors.
	s.wantWordsOnly(embedder(down, &fakeEmbedder{}), "down")
	if down.calls.Load() != 1 {
		t.Errorf("a model that is down was called %d times", down.calls.Load())
	}
	s.wantHybrid(embedder(&fakeEmbedder{}))
	e := embedder(down, &fakeEmbedder{weights: "other"}, &fakeEmbedder{})
	s.wantContains(s.wantHybrid(e), "e0 is not used: down", "e1 is not used: its weights", "e2 stands in")
	s.wantContains(e.Fallbacks(), "e0 e2 down", "e1 e2 its weights")
}

func TestASmallWindowFailsNothing(t *testing.T) {
	s := newCarFixture(t)
	s.save(files{"n/long.md": strings.Repeat("many words here ", 100)})
	if warnings := s.wantHybrid(embedder(&fakeEmbedder{window: 200})); len(warnings) > 0 || s.count("vectors") != 3 {
		t.Errorf("%d vectors: %v", s.count("vectors"), warnings)
	}
}

func TestAPassageWithoutAVectorIsFoundByItsWords(t *testing.T) {
	s := newCarFixture(t)
	e := embedder(&fakeEmbedder{})
	s.wantHybrid(e)
	note, err := s.Remember(s.Context(), "Quinces keep.", nil)
	s.must(err)
	corpora, _ := s.Corpora(s.Context())
	found, err := s.Search(s.Context(), Query{Text: "quinces automobile", Corpora: corpora, Notes: true}, e)
	s.wantContains(found.Warnings, "1 passage without a vector")
	if err != nil || found.Results[0].Path != EntryPrefix+note.ID {
		t.Errorf("found %+v: %v", found, err)
	}
}

type silentEmbedder struct{}

func (silentEmbedder) Embed(ctx context.Context, _ llm.EmbedRequest) (llm.Embeddings, error) {
	<-ctx.Done()
	return llm.Embeddings{}, ctx.Err()
}

func TestASilentEmbedderTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got, warnings, err := embedder(silentEmbedder{}).embed(t.Context(), fingerprint{}, []string{"a", "b"})
		if got != nil || err != nil || !strings.Contains(fmt.Sprint(warnings), "no vector in 10s") {
			t.Error(got, warnings, err)
		}
	})
}

func TestFusionKeepsWhatBothRankingsAgreeOn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var words, near []hit
		both := map[int64][2]float64{}
		for id := range int64(rapid.IntRange(1, 12).Draw(t, "passages")) {
			w := float64(rapid.IntRange(0, 9).Draw(t, "words"))
			n := float64(rapid.IntRange(-9, 9).Draw(t, "cosine")) / 10
			both[id] = [2]float64{w, n}
			near = append(near, hit{id, n})
			if w > 0 {
				words = append(words, hit{id, w})
			}
		}
		fused := fuse(sortByScore(words), sortByScore(near), nil, rapid.SampledFrom([]int{minCandidates, max(1, len(words))}).Draw(t, "reach"))
		for i, first := range fused {
			for _, later := range fused[i+1:] {
				if a, b := both[first.passage], both[later.passage]; b[0] >= a[0] && b[1] > a[1] {
					t.Fatalf("%v is ahead of %v", a, b)
				}
			}
		}
		if len(fused) != len(near) {
			t.Fatalf("%d of %d are left", len(fused), len(near))
		}
	})
}
