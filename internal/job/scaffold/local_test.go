package scaffold

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return s.URL
}

// serving starts a server that lists these models.
func serving(t *testing.T, ids ...string) string {
	t.Helper()
	var models []listedModel
	for _, id := range ids {
		models = append(models, listedModel{ID: id})
	}
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/models" || r.Header.Get("Authorization") != "" {
			t.Errorf("asked for %s with %v", r.URL, r.Header)
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": models})
	})
}

func TestLineage(t *testing.T) {
	const leftOut = "left out"
	p := known(t)
	for id, want := range map[string]string{
		"qwen3-coder:30b": "qwen",
		"deepseek-ai/DeepSeek-R1-Distill-Llama-70B": "llama",
		"DeepSeek-R1-0528-Qwen3-8B":                 "qwen",
		"Qwen3-14B-GLM-Distill":                     "qwen",
		"deepseek-r1:14b":                           "qwen",
		"deepseek-r1:70b":                           "llama",
		"deepseek-r1:671b":                          "deepseek",
		"deepseek-r1:8b":                            "", // has been both Llama and Qwen
		"deepseek-r1:latest":                        "",
		"deepseek-v3-distill-3b":                    "",
		"llama-qwen-merge":                          "",
		"/opt/llama.cpp/GLM-4.7-Flash.gguf":         "glm",
		`C:\llama\model.gguf`:                       "",
		"my-ollama-model":                           "",
		"dolphin-2.9":                               "",
		"dolphin-mixtral":                           "mistral",
		"phi4:14b":                                  "phi",
		"openai/gpt-oss-20b":                        "gpt",
		"claude-opus-5-6":                           "",
		"Qwen3-Embedding-4B":                        leftOut,
		"bge-m3":                                    leftOut,
		"glm-5.3:cloud":                             leftOut,
		"qwen\nroles: {}":                           leftOut,
		"qwen\x1b[2J":                               leftOut,
	} {
		got := leftOut
		if local, err := p.probe(t.Context(), server{URL: serving(t, id) + "/v1"}); err == nil {
			got = local.Models[0].Family
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", id, got, want)
		}
	}
}

func TestOddIDsSurviveTheFile(t *testing.T) {
	ids := []string{`qwen: "x" #{y}, [z]`, `C:\模型\gemma.gguf`, "*unknown: }"}
	o := having()
	url := serving(t, ids...)
	o.LocalURLs = []string{url, url + "/v1/", url + "/v1/models"}
	written := writeFleet(t, o)
	var got []string
	for _, m := range sound(t, written.Path, o).Models {
		got = append(got, m.ID)
	}
	slices.Sort(got)
	if !slices.Equal(got, []string{ids[1], ids[0]}) {
		t.Errorf("ids %q", got)
	}
	if !strings.Contains(read(t, written.Path), `# local1--unknown-: {provider: local1, id: "*unknown: }", family: ""`) {
		t.Error(read(t, written.Path))
	}
}

func TestContextComesFromTheServer(t *testing.T) {
	o := having("ZAI_API_KEY")
	o.LocalURLs = []string{serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data": [{"id": "qwen", "max_model_len": 8192}]}`)
	})}
	if got := sound(t, writeFleet(t, o).Path, o).Models["local1-qwen"].Context; got != 8192 {
		t.Errorf("context %d", got)
	}
}

func TestServersOfNoUse(t *testing.T) {
	elsewhere := serving(t, "qwen")
	for note, handler := range map[string]http.HandlerFunc{
		"answered HTTP 401":         func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"gave no list of models":    func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"lists no local chat model": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"data": null}`) },
		"no answer":                 func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"answered HTTP 302": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere+r.URL.Path, http.StatusFound)
		},
	} {
		o := having()
		o.LocalURLs = []string{serve(t, handler)}
		if f := writeFleet(t, o); len(f.Found) != 1 || f.Found[0].Note != note || len(f.Workers) > 0 {
			t.Errorf("%s: %+v", note, f)
		}
	}
}

func TestBadAddressesAreRefusedUnseen(t *testing.T) {
	host := strings.TrimPrefix(serving(t, "qwen"), "http://")
	for _, address := range []string{"hunter2", "ftp://" + host + "/hunter2", "http://me:hunter2@" + host, "http://" + host + "/v1?key=hunter2"} {
		o := having()
		path := filepath.Join(t.TempDir(), "fleet.yaml")
		o.LocalURLs = []string{address}
		if _, err := WriteFleet(t.Context(), path, false, o); !errors.Is(err, ErrBadURL) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", address, err)
		}
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: a file was written", address)
		}
	}
}

func TestNoServerIsAskedUnlessNamed(t *testing.T) {
	usual := presetsFile
	t.Cleanup(func() { presetsFile = usual })
	presetsFile = fmt.Appendf(nil, "not_chat: embed\nservers: [{name: usual, url: %q}]", serving(t, "qwen")+"/v1")

	o := having()
	if f := writeFleet(t, o); len(f.Found) != 0 {
		t.Errorf("unasked: %+v", f.Found)
	}
	o.Local = true
	if f := writeFleet(t, o); len(f.Found) != 1 {
		t.Errorf("asked: %+v", f.Found)
	}
	o.LocalURLs = []string{serving(t, "gemma")}
	if f := writeFleet(t, o); len(f.Found) != 1 || f.Found[0].Name != o.LocalURLs[0]+"/v1" {
		t.Errorf("named: %+v", f.Found)
	}
}
