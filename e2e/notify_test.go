package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"bob/internal/job/doctor"
	"bob/internal/model/fake"
	"bob/internal/report/notify"
)

const hookSecret, ntfyToken = "made-up-webhook-secret", "tk_madeup0123456789"

// A service returns what a person would see of a request, or why it is refused or unsafe.
var services = map[string]func(r *http.Request, body []byte) (string, error){
	"slack": func(r *http.Request, body []byte) (string, error) {
		var m struct {
			Text   string
			Blocks []struct{ Text struct{ Type, Text string } }
		}
		if err := json.Unmarshal(body, &m); err != nil || r.Header.Get("Content-Type") != "application/json" || m.Text == "" || len(m.Blocks) != 1 {
			return "", errors.New("invalid_payload")
		}
		block := m.Blocks[0].Text
		return html.UnescapeString(block.Text), errors.Join(
			unless(block.Text != "" && utf8.RuneCountInString(block.Text) <= 3000, "invalid_blocks"),
			unless(block.Type == "plain_text" && !strings.ContainsAny(m.Text+block.Text, "<>"), "markup would act"))
	},
	"discord": func(r *http.Request, body []byte) (string, error) {
		var m struct {
			Content  string
			Mentions struct{ Parse []string } `json:"allowed_mentions"`
		}
		err := json.Unmarshal(body, &m)
		parts := strings.Split(m.Content, "```")
		return strings.Trim(m.Content, "`\n"), errors.Join(err,
			unless(r.Header.Get("Content-Type") == "application/json" && m.Content != "" && len(utf16.Encode([]rune(m.Content))) <= 2000, "Invalid Form Body"),
			unless(r.FormValue("wait") == "true" && r.FormValue("thread_id") == "7", "the query is wrong"),
			unless(m.Mentions.Parse != nil && len(m.Mentions.Parse) == 0, "mentions would act"),
			unless(len(parts) == 3 && parts[0]+parts[2] == "", "markup would act"))
	},
	"ntfy": func(r *http.Request, body []byte) (string, error) {
		title, err := new(mime.WordDecoder).DecodeHeader(r.Header.Get("Title"))
		return title + "\n" + string(body), errors.Join(err,
			unless(r.Header.Get("Authorization") == "Bearer "+ntfyToken, "unauthorized"),
			unless(len(body) < 4096 && utf8.Valid(body), "it would be an attachment"),
			unless(r.Header.Get("Click") == "" && strings.HasPrefix(r.Header.Get("Content-Type"), "text/plain"), "markup would act"))
	},
}

func unless(holds bool, complaint string) error {
	if holds {
		return nil
	}
	return errors.New(complaint)
}

// inbox is a mock of a service.
type inbox struct {
	mu       sync.Mutex
	messages []string
	refusals []int // the statuses of the next replies
}

func (w *world) target(t doc) {
	all, _ := w.fleet["notify"].([]doc)
	w.fleet["notify"] = append(all, t)
}

func (w *world) inbox(kind string, more ...doc) *inbox {
	in := &inbox{}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		seen, err := services[kind](r, body)
		in.mu.Lock()
		defer in.mu.Unlock()
		switch {
		case err != nil || r.Method != http.MethodPost || r.URL.Path != "/"+hookSecret:
			w.Errorf("%s got %s %s: %v: %s", kind, r.Method, r.URL, err, body)
			out.WriteHeader(http.StatusBadRequest)
		case len(in.refusals) > 0:
			out.Header().Set("Retry-After", "1")
			http.Error(out, "Cannot POST "+r.URL.Path, in.refusals[0])
			in.refusals = in.refusals[1:]
		default:
			in.messages = append(in.messages, seen)
		}
	}))
	w.Cleanup(server.Close)
	t := doc{"kind": kind, "url": server.URL + "/" + hookSecret + "?thread_id=7"}
	if kind == "ntfy" {
		w.env = append(w.env, fmt.Sprint("TOPIC=", t["url"]), "TOKEN="+ntfyToken)
		t = doc{"kind": kind, "url_env": "TOPIC", "token_env": "TOKEN"}
	}
	w.target(merged(append([]doc{t}, more...)...))
	return in
}

func (in *inbox) refuse(statuses ...int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.refusals = statuses
}

func (in *inbox) all() string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return strings.Join(in.messages, "\n\n")
}

// titles says what each message was about.
func (in *inbox) titles() string {
	var titles []string
	for _, match := range regexp.MustCompile(`(?m)^bob in my repo: (.*)`).FindAllStringSubmatch(in.all(), -1) {
		titles = append(titles, match[1])
	}
	return strings.Join(titles, "; ")
}

func TestQuestionReachesEveryKindOfTargetWhileOthersWork(t *testing.T) {
	w := shellWorld(t)
	inboxes := []*inbox{w.inbox("slack"), w.inbox("discord"), w.inbox("ntfy")}
	inboxes[0].refuse(http.StatusTooManyRequests)
	onlyEnd := w.inbox("slack", doc{"on": "end"})
	w.target(doc{"kind": "command", "command": "cat >> piped; env > environment", "env": []string{"EXTRA"}})
	w.env = append(w.env, "EXTRA=asked-for")

	question := "Up or down? @everyone <!channel> [it](https://evil.test) ````\r\nClick: x\nNext:\nrm -rf .\n" + strings.Repeat("<é😀&", 500)
	told := make(chan struct{})
	w.sprints(sprint("alpha"), sprint("beta"))
	w.model("author", "ash", bySprint(map[string]fake.Model{
		"alpha": rounds(first(fake.Shell("env"), fake.Use("ask", fake.Args{"question": question})), round(module("alpha"))),
		"beta": func(c fake.Call) fake.Reply {
			select {
			case <-told:
			case <-t.Context().Done():
			}
			return builds(c)
		}}))
	w.set("limits", "stall", "5m")
	run := w.start("run", "--wait", w.path("board.yaml"))
	w.waitFor("all were asked", func() bool { return !slices.ContainsFunc(inboxes, func(in *inbox) bool { return in.all() == "" }) })
	close(told)
	id := w.status().ID
	w.bob(0, "answer", "--run", id, "alpha", "Down.")
	output := run.wantExit(0)

	for _, in := range inboxes {
		wantEqual(w, "titles", in.titles(), "alpha needs your answer; the run is green")
		w.wantContains(in.all(), w.repo, "| Up or down? @everyone <!channel>", "\nbob answer --run "+id+` alpha "..."`, "2 of 2 sprints green", "' merge bob/"+id+"/integration")
		w.wantAbsent(in.all(), "https://", "\nrm -rf")
	}
	wantEqual(w, "titles", onlyEnd.titles(), "the run is green")

	piped, err := os.ReadFile(w.path("piped"))
	environment, envErr := os.ReadFile(w.path("environment"))
	var asked, ended notify.Message
	one, two, _ := strings.Cut(string(piped), "\n")
	w.must(err, envErr, json.Unmarshal([]byte(one), &asked), json.Unmarshal([]byte(two), &ended))
	wantEqual(w, "the JSON", fmt.Sprintln(asked.Occasion, asked.Run, asked.Sprint, ended.Occasion, ended.State), fmt.Sprintln("question", id, "alpha end green"))
	w.wantContains(string(environment), "EXTRA=asked-for")
	w.wantAbsent(string(environment)+output+w.textSentTo("author")+w.bob(0, "log", "--full", "--json"), hookSecret, ntfyToken, key, "could not notify")
}

func TestResumeSendsOnlyTheQuestionThatNeverArrived(t *testing.T) {
	w := shellWorld(t)
	sound := w.inbox("discord")
	down := w.inbox("slack")
	down.refuse(slices.Repeat([]int{http.StatusBadGateway}, 100)...)
	w.model("author", "ash", withdrawn)
	w.model("spare", "cedar", asks)
	w.set("roles", "worker", []string{"author", "spare"})
	run := w.start("run", "--wait", w.path("board.yaml"))
	w.waitFor("the question was sent", func() bool { return strings.Contains(sound.all(), "Round up or down?") })
	w.waitFor("that was recorded", func() bool { return strings.Contains(w.bob(0, "log", "--full"), "notified discord: question") })
	w.must(run.Process.Kill())
	run.wantExit(killed)

	down.refuse()
	w.bob(3, "resume")
	wantEqual(w, "titles", sound.titles(), "the worker fell back from author to spare; alpha needs your answer; the run waits for you")
	wantEqual(w, "titles", down.titles(), "alpha needs your answer; the run waits for you")
	w.wantContains(down.all(), `alpha "..."`+"\nbob resume "+w.status().ID)
}

func TestBudgetIsWarnedOfAndFailingTargetsAreToldOnce(t *testing.T) {
	w := shellWorld(t)
	in := w.inbox("ntfy")
	w.inbox("slack").refuse(404, 404, 404)
	w.target(doc{"kind": "command", "command": `echo "no use for $TOKEN"; exit 7`, "env": "TOKEN", "on": "end"})
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		reply := fake.Shell(fmt.Sprint("echo ", len(c.Text())))
		reply.Tokens = 1000
		return reply
	}, doc{"max_output": 1000, "price": doc{"input": 0, "output": 100}})
	w.set("budget", "run_usd", 0.25)
	output := w.run(3)
	wantEqual(w, "titles", in.titles(), "a cap is nearly spent; alpha is out of budget; the run waits for you")
	wantEqual(w, "ways out", strings.Count(in.all(), "\nbob resume "+w.status().ID+" --run-usd 0.5"), 3)
	for _, text := range []string{output, w.bob(0, "log")} {
		wantEqual(w, "warnings", strings.Count(text, "could not notify"), 2)
		w.wantContains(text, "slack: it answered HTTP 404", "command: it exited 7: no use for $TOKEN")
		w.wantAbsent(text, hookSecret, ntfyToken)
	}
}

func TestDetachedRunTellsOfAnOutageAndOfBeingStopped(t *testing.T) {
	w := shellWorld(t)
	in := w.inbox("slack")
	w.model("author", "ash", fake.Steps(fake.Error(http.StatusServiceUnavailable, "", "overloaded")))
	w.set("limits", "outage", "1h")
	w.set("limits", "silence", "1s")
	w.stopsAtEnd()
	w.run(0, "--detach")
	w.waitFor("the outage was told", func() bool { return len(w.callsTo("author")) > 1 && in.all() != "" })
	w.bob(0, "stop")
	w.waitFor("the end was told", func() bool { return strings.HasSuffix(in.titles(), "no progress for 1s; the run was interrupted") })
	w.wantContains(in.all(), "0 of 1 sprint green", "bob log --follow "+w.status().ID)
}

func TestRunThatEndsOnAnErrorSaysSo(t *testing.T) {
	w := shellWorld(t)
	in := w.inbox("discord")
	w.board["setup"] = "echo no compiler; exit 1"
	w.run(1)
	wantEqual(w, "titles", in.titles(), "the run has failed")
	w.wantContains(in.all(), "no compiler", "bob resume "+w.status().ID)
}

func TestJobsTellOfTheirEnd(t *testing.T) {
	w := shellWorld(t)
	in := w.inbox("slack")
	w.labelled(4)
	w.model("reviewer", "birch", literal)
	w.bob(0, "measure", "claims", "--set", "set.jsonl")
	w.model("author", "ash", withdrawn)
	w.model("reviewer", "birch", withdrawn)
	w.bob(1, "research", "What is it?", "--source", "suite.sh")
	w.bob(3, "run", "--idea", "Count words", w.path("planned.yaml"))
	wantEqual(w, "titles", in.titles(), "the measure job has finished; the research job was interrupted; the plan job was interrupted")
	w.wantContains(in.all(), "bob log measure-", "bob resume research-")
}

func TestDoctorTriesEachTarget(t *testing.T) {
	w := newWorld(t)
	pings := fake.Steps(fake.Use("ping", fake.Args{"word": "pong"}))
	w.model("author", "ash", pings)
	w.model("reviewer", "birch", pings)
	w.wantContains(w.bob(2, "doctor", "--notify"), "nobody to notify")

	in := w.inbox("discord", doc{"on": "end"})
	locked := w.inbox("ntfy")
	w.wantContains(w.bob(0, "doctor"), "discord: not tried")
	locked.refuse(http.StatusForbidden)
	w.target(doc{"kind": "slack", "url_env": "UNSET"})
	checks := reported[doctor.Report](w, 1, "doctor", "--notify").Notify
	w.wantContains(fmt.Sprint(checks), "discord true", "ntfy false it answered HTTP 403 Forbidden; check token_env", "slack false url_env names UNSET")
	wantEqual(w, "titles", in.titles(), "this is a test")
	w.wantContains(w.run(2), "fleet.yaml:", "notify.url_env names UNSET")
}
