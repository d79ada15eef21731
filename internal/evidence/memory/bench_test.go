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

type record struct {
	ID          string `json:"_id"`
	Title, Text string
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// beir is a file of the set in BOB_BENCH_BEIR.
func beir(b *testing.B, name string) string {
	dir := os.Getenv("BOB_BENCH_BEIR")
	if dir == "" {
		b.Skip("set BOB_BENCH_BEIR to a folder with corpus.jsonl, queries.jsonl and qrels.tsv or qrels/test.tsv")
	}
	return filepath.Join(dir, name)
}

func records(b *testing.B, name string, visit func(record)) {
	f, err := os.Open(beir(b, name))
	check(b, err)
	defer f.Close()
	for lines := json.NewDecoder(f); lines.More(); {
		var r record
		check(b, lines.Decode(&r))
		visit(r)
	}
}

// judged is the queries that have judgements, and for each the gain of its documents.
func judged(b *testing.B) (queries []record, gains map[string]map[string]float64) {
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
	records(b, "queries.jsonl", func(r record) {
		if gains[r.ID] != nil {
			queries = append(queries, r)
		}
	})
	return queries, gains
}

// shelf writes each document out as a file, some times over, and adds the folder to a new store.
func shelf(b *testing.B, copies int) (*Store, []Corpus) {
	dir := b.TempDir()
	for i := range copies {
		sub := filepath.Join(dir, strconv.Itoa(i))
		check(b, os.Mkdir(sub, 0o755))
		records(b, "corpus.jsonl", func(r record) {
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
				e = served(b)
			}
			s, corpora := shelf(b, 1)
			refresh(b, s, corpora, e)
			queries, gains := judged(b)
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

func served(b *testing.B) Embedder {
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

// BenchmarkScale gives processor time, and the peak memory of the whole process so far: run it alone.
func BenchmarkScale(b *testing.B) {
	for _, copies := range []int{1, 10} {
		b.Run(fmt.Sprint("x", copies), func(b *testing.B) {
			queries, _ := judged(b)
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
				s, corpora := shelf(b, copies)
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
				info, err := os.Stat(database(s.home))
				check(b, err)
				b.ReportMetric(float64(info.Size())/(1<<20), "disk-MiB")
			}
			if runtime.GOOS == "darwin" { // which counts in bytes
				usage.Maxrss >>= 10
			}
			b.ReportMetric(float64(usage.Maxrss)/1024, "peak-MiB")
		})
	}
}
