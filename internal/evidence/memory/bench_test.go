package memory

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"bob/internal/base/testkit"
	"bob/internal/config/fleet"
	"bob/internal/model/provider"
)

type beirRecord struct {
	ID          string `json:"_id"`
	Title, Text string
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// beir returns the path of a file of the data set in BOB_BENCH_BEIR.
func beir(b *testing.B, name string) string {
	dir := os.Getenv("BOB_BENCH_BEIR")
	if dir == "" {
		b.Skip("set BOB_BENCH_BEIR to a folder with corpus.jsonl, queries.jsonl and qrels.tsv or qrels/test.tsv")
	}
	return filepath.Join(dir, name)
}

func records(b *testing.B, name string, visit func(beirRecord)) {
	f, err := os.Open(beir(b, name))
	check(b, err)
	defer f.Close()
	for lines := json.NewDecoder(f); lines.More(); {
		var r beirRecord
		check(b, lines.Decode(&r))
		visit(r)
	}
}

// judgedQueries returns the queries that have relevance judgements, and for each the gain of its documents.
func judgedQueries(b *testing.B) (queries []beirRecord, gains map[string]map[string]float64) {
	data, err := os.ReadFile(beir(b, "qrels.tsv"))
	if os.IsNotExist(err) {
		data, err = os.ReadFile(beir(b, "qrels/test.tsv"))
	}
	check(b, err)
	gains = map[string]map[string]float64{}
	for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		row := strings.Fields(line)
		if gains[row[0]] == nil {
			gains[row[0]] = map[string]float64{}
		}
		gains[row[0]][row[1]], err = strconv.ParseFloat(row[2], 64)
		check(b, err)
	}
	records(b, "queries.jsonl", func(r beirRecord) {
		if gains[r.ID] != nil {
			queries = append(queries, r)
		}
	})
	return queries, gains
}

// newBenchStore writes the given number of copies of each document to a folder, and adds that folder to a new store.
func newBenchStore(b *testing.B, copies int) (*Store, []Corpus) {
	dir := b.TempDir()
	for i := range copies {
		sub := filepath.Join(dir, strconv.Itoa(i))
		check(b, os.Mkdir(sub, 0o755))
		records(b, "corpus.jsonl", func(r beirRecord) {
			check(b, os.WriteFile(filepath.Join(sub, r.ID), []byte(r.Title+"\n\n"+r.Text+"\n"), 0o644))
		})
	}
	testkit.RequireUnchanged(b, dir)
	s, err := Open(b.Context(), b.TempDir())
	check(b, err)
	b.Cleanup(func() { check(b, s.Close()) })
	c, err := s.Add(b.Context(), dir)
	check(b, err)
	return s, []Corpus{c}
}

func refresh(b *testing.B, s *Store, corpora []Corpus, e Embedder) {
	if warnings, err := s.Refresh(b.Context(), corpora, e); err != nil || len(warnings) > 0 {
		b.Fatal(err, warnings)
	}
}

// BenchmarkRetrieval ranks files by their best passage. The hybrid needs the
// base URL of an embedder in BOB_BENCH_EMBEDDER, and its id in BOB_BENCH_EMBEDDER_ID.
func BenchmarkRetrieval(b *testing.B) {
	for _, mode := range []Mode{Words, Hybrid} {
		b.Run(string(mode), func(b *testing.B) {
			var e Embedder
			if mode == Hybrid {
				e = localEmbedder(b)
			}
			s, corpora := newBenchStore(b, 1)
			refresh(b, s, corpora, e)
			queries, gains := judgedQueries(b)
			var sum float64
			for b.Loop() {
				sum = 0
				for _, q := range queries {
					found, err := s.Search(b.Context(), Query{Text: q.Text, Corpora: corpora, Limit: 30}, e)
					if err != nil || found.Mode != mode || len(found.Warnings) > 0 {
						b.Fatal(err, found.Mode, found.Warnings)
					}
					sum += ndcg(found.Results, gains[q.ID])
				}
			}
			b.ReportMetric(sum/float64(len(queries)), "nDCG@10")
		})
	}
}

func localEmbedder(b *testing.B) Embedder {
	m := &fleet.Model{ID: "embedder", Context: 512, Provider: &fleet.Provider{Kind: fleet.OpenAI, BaseURL: os.Getenv("BOB_BENCH_EMBEDDER")}}
	if m.Provider.BaseURL == "" {
		b.Skip("set BOB_BENCH_EMBEDDER to the base URL of a local embedder")
	} else if id := os.Getenv("BOB_BENCH_EMBEDDER_ID"); id != "" {
		m.ID = id
	}
	model, err := provider.NewEmbedder(m, 3*time.Minute)
	check(b, err)
	return Embedder{{Name: m.ID, ID: m.ID, Context: m.Context, Model: model}}
}

func ndcg(results []Result, gains map[string]float64) float64 {
	var seen []string
	var got, ideal []float64
	for _, r := range results {
		if id := filepath.Base(r.Path); !slices.Contains(seen, id) {
			seen = append(seen, id)
			got = append(got, gains[id])
		}
	}
	for _, gain := range gains {
		ideal = append(ideal, gain)
	}
	slices.Sort(ideal)
	slices.Reverse(ideal)
	dcg := func(gains []float64) (sum float64) {
		for i, gain := range gains[:min(10, len(gains))] {
			sum += gain / math.Log2(float64(i+2))
		}
		return sum
	}
	return dcg(got) / dcg(ideal)
}

// BenchmarkScale reports processor time and peak memory. The peak is that of the whole process, so run it
// alone.
func BenchmarkScale(b *testing.B) {
	for _, copies := range []int{1, 10} {
		b.Run(fmt.Sprint("x", copies), func(b *testing.B) {
			queries, _ := judgedQueries(b)
			queries = queries[:min(30, len(queries))]
			var usage syscall.Rusage
			cpu := func(work func()) time.Duration {
				check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
				before := usage.Utime.Nano() + usage.Stime.Nano()
				work()
				check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
				return time.Duration(usage.Utime.Nano() + usage.Stime.Nano() - before)
			}
			for b.Loop() {
				s, corpora := newBenchStore(b, copies)
				b.ReportMetric(cpu(func() { refresh(b, s, corpora, nil) }).Seconds(), "cpu-s/index")
				const looks = 10
				b.ReportMetric(1000*cpu(func() {
					for range looks {
						refresh(b, s, corpora, nil)
					}
				}).Seconds()/looks, "cpu-ms/unchanged")
				b.ReportMetric(1000*cpu(func() {
					for _, q := range queries {
						_, err := s.Search(b.Context(), Query{Text: q.Text, Corpora: corpora}, nil)
						check(b, err)
					}
				}).Seconds()/float64(len(queries)), "cpu-ms/query")
				info, err := os.Stat(databasePath(s.home))
				check(b, err)
				b.ReportMetric(float64(info.Size())/(1<<20), "disk-MiB")
			}
			// macOS reports the peak in bytes, and Linux in KiB.
			if runtime.GOOS == "darwin" {
				usage.Maxrss >>= 10
			}
			b.ReportMetric(float64(usage.Maxrss)/1024, "peak-MiB")
		})
	}
}
