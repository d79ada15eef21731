package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"bob/internal/app/cli"
	"bob/internal/job/research"
	"bob/internal/model/fake"
	"bob/internal/report/dashboard"
	"bob/internal/report/overview"
)

// dashboard is a running `bob serve`.
type dashboardValue struct {
	*process
	cli.Serving
}

// serve starts it outside the repository.
func (w *world) serve(flags ...string) dashboardValue {
	w.Helper()
	d := dashboardValue{process: w.command(append([]string{"serve", "--json", "--port", "0"}, flags...)...)}
	d.Dir = w.path("home")
	w.must(d.Start())
	w.waitFor("it serves", func() bool { return json.Unmarshal([]byte(d.stdout.String()), &d.Serving) == nil })
	return d
}

func (d dashboardValue) link(path string) string { return d.URL + path + "?token=" + d.Token }

// call sends a request with the token, unless the headers say otherwise, and expects a status.
func (d dashboardValue) call(code int, path, body string, headers ...string) string {
	d.w.Helper()
	req, err := http.NewRequest(map[bool]string{true: http.MethodGet, false: http.MethodPost}[body == ""], d.URL+path, strings.NewReader(body))
	d.w.must(err)
	req.Header.Set("Authorization", "Bearer "+d.Token)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	res, err := http.DefaultClient.Do(req)
	d.w.must(err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	if err != nil || res.StatusCode != code || !strings.HasPrefix(res.Header.Get("Content-Security-Policy"), "default-src 'none'") {
		d.w.Fatalf("%s %v: got %s, not %d, with %v: %s %v", path, headers, res.Status, code, res.Header, text, err)
	}
	return string(text)
}

func fetched[T any](d dashboardValue, path string) (result T) {
	d.w.Helper()
	d.w.must(json.Unmarshal([]byte(d.call(200, "/api"+path, "")), &result))
	return result
}

// hostile would run, load or hide something wherever it was taken for markup.
const hostile = `"'></title></textarea></pre></svg><img src=x onerror=document.title='owned' id=planted><script>document.title='owned'</script>`

// harmless checks that the page shows the hostile text, as text.
func (b browser) harmless() {
	b.Helper()
	b.waitForText("main", hostile)
	wantEqual(b.world, "planted elements", b.eval("document.querySelectorAll('#planted, main script').length"), "0")
}

func TestDashboardFollowsARunFromItsQuestionToGreen(t *testing.T) {
	w := shellWorld(t)
	b := w.browser()
	d := w.serve()
	b.open(d.link("/"))
	b.waitForText("h1", "Nothing has run yet")
	wantEqual(w, "the token stays in the address", b.eval("location.search"), "")

	const name = "alpha/<img src=x id=planted>.txt"
	gate := make(chan struct{})
	w.sprints(sprint("alpha", doc{"goal": hostile, "done": []doc{{"run": "sh alpha/lib_test.sh"}, {"manual": "It reads well."}}}), sprint("beta"))
	w.model("author", "ash", bySprint(map[string]fake.Model{
		"alpha": rounds(first(fake.Use("ask", doc{"question": "Round up or down? " + hostile})),
			round(merged(module("alpha"), files{name: hostile + "\n\u202eturned\n"})), round(nil, merged(declined, doc{"reason": hostile}))),
		"beta": func(c fake.Call) fake.Reply {
			select {
			case <-gate:
			case <-c.Done:
			}
			return builds(c)
		}}))
	w.model("reviewer", "birch", findsOnce(merged(clamp, doc{"problem": hostile, "file": name})))
	w.set("limits", "stall", "5m")
	run := w.start("run", "--wait", w.path("board.yaml"))
	b.waitForText("h1", "1 run needs you")
	b.harmless()
	b.click("a.attention")
	b.waitForText("#needs", "Round up or down?")
	b.waitForText("#node-beta", "running")
	b.harmless()

	// What is being typed outlasts the changes around it, and a restart of the server.
	b.typeText("textarea", "Down")
	w.must(d.Process.Signal(os.Interrupt))
	d.wantExit(0)
	b.waitForText("#connection", "reconnecting")
	close(gate)
	d = w.serve("--port", d.URL[strings.LastIndexByte(d.URL, ':')+1:])
	b.waitForText("#row-beta", "green")
	b.run(chromedp.KeyEvent(", please.\t\r"))
	b.waitForText("h1", "green")
	run.wantExit(0)
	w.wantContains(w.textSentTo("author"), "Down, please.")
	id := w.status().ID
	b.waitForText("#merge", "merge bob/"+id+"/integration")
	b.waitForText("#check", "It reads well.")
	b.waitForText("#check", "declined")
	wantEqual(w, "forms on a green run", b.eval("document.forms.length"), "0")
	b.harmless()

	b.click("#row-alpha a")
	b.waitForText("#diff-alpha", name)
	b.waitForText("#diff-alpha", `\u202eturned`)
	b.harmless()
	b.click("#transcripts a")
	b.waitForText(".transcript", "Down, please.")
	b.run(chromedp.Reload())
	b.harmless()
	wantEqual(w, "requests elsewhere", b.eval("performance.getEntriesByType('resource').filter(e => !e.name.startsWith(location.origin)).length"), "0")

	w.bob(0, "receipts", "--html", w.path("review.html"))
	b.open((&url.URL{Scheme: "file", Path: w.path("review.html")}).String())
	b.waitForText("#sprint-alpha", "twice()")
	b.harmless()
	wantEqual(w, "what the file loads or runs", b.eval("document.querySelectorAll('script, link, form, [src], [href]:not([href^=\"#\"])').length"), "0")
	w.wantAbsent(w.bob(0, "receipts", id, "--html"), d.Token, w.root)
	for args, file := range map[string]string{"--html=../one": "one", "--html ../two": "two", id + " --html three": "my repo/three", "--html ..": "bob-" + id + ".html"} {
		w.bob(0, strings.Fields("receipts "+args)...)
		wantEqual(w, args+" wrote its file", exists(w.path(file)), true)
	}
	w.wantContains(w.bob(2, "receipts", "--html", "out"), "--html=out")
}

func TestDashboardIsClosedToStrangers(t *testing.T) {
	w := shellWorld(t)
	w.model("author", "ash", asks)
	w.run(3)
	b := w.browser()
	d := w.serve("--allow-host", "desk.example")
	id := w.status().ID
	answer := "/api/runs/" + id + "/answer"
	body := `{"sprint": "alpha", "text": "Up."}`

	for _, query := range []string{"", "?token=", "?token=wrong"} {
		b.open(d.URL + "/runs/" + id + query)
		b.waitForText("h1", "needs its token")
	}
	wantEqual(w, "an answer with no token", b.eval("fetch(%q, {method: 'POST', body: %q}).then(r => r.status)", answer, body), "401")

	// Another page of this machine, in a browser that has the token, and even knowing it.
	b.open(d.link("/runs/" + id))
	b.waitForText("#needs", "Round up or down?")
	var cookies string
	foreign := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			cookies = r.Header.Get("Cookie")
			fmt.Fprintf(out, `<!doctype html><iframe src="%s/runs/%s"></iframe>`, d.URL, id)
		}
	}))
	b.open(foreign.URL)
	foreign.Close()
	wantEqual(w, "its cookies, storage and frames", cookies+b.eval("[localStorage.length, document.querySelector('iframe').contentDocument]"), "0,")
	for _, request := range []string{
		fmt.Sprintf("%q", d.link("/api/runs")),
		fmt.Sprintf("%q, {method: 'POST', body: %q, headers: {Authorization: 'Bearer %s'}}", d.URL+answer, body, d.Token),
		fmt.Sprintf("%q, {method: 'POST', body: %q, mode: 'no-cors'}", d.link(answer), body),
	} {
		wantEqual(w, "what it can read", b.eval("fetch(%s).then(r => r.text(), () => '')", request), "")
	}
	d.call(403, answer, body, "Origin", foreign.URL)
	d.call(403, answer, body, "Origin", "null")
	d.call(403, "/api/runs", "", "Host", "rebound.example")
	d.call(401, answer+"?token="+d.Token, body, "Authorization", "")
	wantEqual(w, "interventions", len(w.bill().Interventions), 0)

	d.call(200, answer, body, "Host", "desk.example", "Origin", "https://desk.example")
	w.serve("--new-token").call(401, "/api/runs", "", "Authorization", "Bearer "+d.Token)
}

func TestDashboardRaisesABudgetStopsAndResumes(t *testing.T) {
	w := shellWorld(t)
	w.sprints(sprint("alpha"), sprint("beta"))
	w.set("budget", "run_usd", 0.001)
	w.set("limits", "stall", "5m")
	w.run(3)
	t.Cleanup(func() { // a process that the dashboard began would outlive a failed test
		stop := exec.Command(binary, "stop")
		stop.Dir = w.repo
		stop.Env = w.env
		_ = stop.Run()
	})
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		<-c.Done
		return fake.Reply{}
	})
	b := w.browser()
	d := w.serve()
	id := w.status().ID
	concerns := fetched[overview.Overview](d, "/runs").Runs[0].Concerns
	wantEqual(w, "concerns", fmt.Sprint(len(concerns), concerns[0].Kind, concerns[0].Cap, concerns[0].Sprints), "1budgetrun[alpha beta]")
	for body, want := range map[string]string{`{"run_usd": -1}`: "above 0", `{"budget": 5}`: "unknown field", `{"retry": "gamma"}`: "no sprint",
		`{"run_usd": 0.002}`: "too little"} {
		w.wantContains(d.call(400, "/api/runs/"+id+"/resume", body), want)
	}
	w.wantContains(d.call(404, "/api/runs/"+id+"/sprints/gamma", ""), "no sprint")

	b.open(d.link("/runs/" + id))
	wantEqual(w, "the amount suggested is enough", b.eval("document.querySelector('#needs input').value >= 0.01"), "true")
	b.eval("document.querySelector('#needs input').value = ''")
	b.typeText("#needs input", "0.002\r")
	b.waitForText("#notice.bad", "too little")
	b.eval("document.querySelector('#needs input').value = ''")
	b.typeText("#needs input", "2.5\r")
	b.waitForText("#figures", "of $2.50")
	b.waitForText("#node-alpha", "work")
	b.click("#head button")
	b.waitForText("#needs", "it was stopped")
	w.model("author", "ash", bySprint(map[string]fake.Model{"alpha": asks}))
	b.click("#needs button")
	b.waitForText("#needs", "Answer and resume")
	wantEqual(w, "the next amount suggested", b.eval("document.querySelector('#money input').value"), "5")
	w.wantContains(d.call(400, "/api/runs/"+id+"/resume", `{"run_usd": 0.00001}`), "is used")
	b.typeText("textarea", "Down.\t\r")
	b.waitForText("h1", "green")
	w.waitFor("its process ended", func() bool { return !w.status().Live })

	spans := fetched[struct{ Timeline dashboard.Timeline }](d, "/runs/"+id).Timeline.Spans
	var doings []dashboard.Activity
	for _, s := range spans {
		if s.Sprint == "alpha" {
			doings = append(doings, s.Doing)
		}
	}
	wantEqual(w, "alpha's timeline", fmt.Sprint(doings), "[work waiting work waiting work gates audit merge]")
}

func TestDashboardShowsResearchAndMeasurements(t *testing.T) {
	w := newWorld(t)
	w.write(w.repo, files{"notes.txt": hostile})
	w.model("author", "ash", researcher(nil, writes([]doc{cite(1, hostile)}, "")))
	w.model("reviewer", "birch", checker(literal))
	id := reported[research.Report](w, 0, "research", "What does it say?", "--source", "notes.txt").ID
	w.model("reviewer", "birch", credulous)
	w.bob(0, "measure", "claims", "--items", "4")
	d := w.serve()
	all := fetched[overview.Overview](d, "/runs")
	wantEqual(w, "the research", fmt.Sprint(all.Research[0].ID, all.Research[0].Subject, all.Research[0].State), id+"What does it say?finished")
	for path, want := range map[string]string{"/research/" + id + "/report": "1 sentence verified", "/research/" + id + "/sources/1.txt": "onerror",
		"/measurements/" + all.Measurements[0].ID: "False passes", "/": "reviewer on claims from the built-in set"} {
		page := d.call(200, path, "")
		w.wantContains(page, want)
		w.wantAbsent(page, "<img src=x", "<style")
	}
	d.call(404, "/research/"+id+"/sources/..%2Freport.json", "")
}
