package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"bob/internal/job/recheck"
	"bob/internal/record/journal"
)

// stranger turns the world into a third party's: a clone and the exported
// record, with no state, fleet or key.
func (w *world) stranger() (record recheck.Record, branch string) {
	w.Helper()
	branch = w.status().Branch
	w.bob(0, "recheck", "--export", w.path("record"))
	w.git("clone", "-q", "--no-local", "--single-branch", "--branch", branch, ".", w.path("clone"))
	w.repo = w.path("clone")
	w.env = append(slices.DeleteFunc(w.env, func(v string) bool { return strings.HasPrefix(v, "TEST_KEY=") }), "BOB_HOME="+w.path("theirs"), "BOB_FLEET="+w.path("none"))
	data, err := os.ReadFile(w.path("record"))
	w.must(err)
	record, err = recheck.Read(bytes.NewReader(data))
	w.must(err)
	return record, branch
}

// forge saves the record with some events changed, and a chain that is whole again.
func (w *world) forge(r recheck.Record, change func(journal.Event) journal.Event) string {
	w.Helper()
	r.Entries = slices.Clone(r.Entries)
	r.Digest = ""
	for i := range r.Entries {
		e := &r.Entries[i]
		var err error
		e.Stored, err = json.Marshal(change(e.Event))
		w.must(err)
		r.Digest = e.Chain(r.Digest)
	}
	var text bytes.Buffer
	w.must(r.Write(&text), os.WriteFile(w.path("forged"), text.Bytes(), 0o600))
	return w.path("forged")
}

func each[E journal.Event](change func(*E)) func(journal.Event) journal.Event {
	return func(event journal.Event) journal.Event {
		if e, ok := event.(E); ok {
			change(&e)
			return e
		}
		return event
	}
}

func TestThirdPartyConfirmsARun(t *testing.T) {
	w := eventful(t)
	w.run(0)
	digest := reported[struct {
		Digest string `json:"record_digest"`
	}](w, 0, "receipts").Digest
	calls := len(w.server.Calls())
	record, branch := w.stranger()

	w.wantContains(w.bob(0, "recheck", "--record", w.path("record"), "--digest", digest), ": confirmed", "red-first", "fix", "e2e", "its quote is in beta/lib.sh", "Taken on trust")
	wantEqual(w, "calls", len(w.server.Calls()), calls)
	w.wantContains(w.bob(1, "recheck", "--record", w.path("record"), "--digest", "00"), "not the one given")

	text, err := os.ReadFile(w.path("record"))
	w.must(err)
	lines := strings.SplitAfter(string(text), "\n")
	for complaint, changed := range map[string]string{
		"changed at line":    strings.Replace(string(text), `"family":"birch"`, `"family":"cedar"`, 1),
		"changed at line 5":  strings.Join(slices.Delete(slices.Clone(lines), 4, 5), ""),
		"missing from its e": strings.Join(lines[:20], ""),
		"is damaged":         string(text[:len(text)/2]) + "\x00",
		"lacks the commit":   strings.Join(lines[:len(record.Entries)+1], ""),
	} {
		w.write(w.root, files{"changed": changed})
		w.wantContains(w.bob(1, "recheck", "--record", w.path("changed")), complaint)
	}
	w.wantContains(w.bob(2, "recheck", "--record", w.path("board.yaml")), "not a run's record")

	for complaint, change := range map[string]func(journal.Event) journal.Event{
		"vouches for another record": each(func(e *journal.WorkSubmitted) { e.Report.Summary = "Flawless." }),
		"its tokens come to":         each(func(e *journal.CallEnded) { e.Cost /= 2 }),
		"which its family ash wrote": each(func(e *journal.CallStarted) { e.Family = "ash" }),
		"the frontier model author":  each(func(e *journal.CallStarted) { e.Tier = "frontier" }),
		"cannot follow from":         each(func(e *journal.CommitAudited) { e.Critics = nil }),
		"that is no commit":          each(func(e *journal.SprintMerged) { e.Commit = "--upload-pack=x" }),
	} {
		w.wantContains(w.bob(1, "recheck", "--record", w.forge(record, change)), complaint)
	}

	w.commit(files{"alpha/lib.sh": "true\n"})
	w.wantContains(w.bob(1, "recheck", "--record", w.path("record")), branch+" is at")
}

func TestRecheckRepeatsTheProofs(t *testing.T) {
	w := shellWorld(t)
	flag := w.path("flag")
	w.write(w.root, files{"flag": ""})
	w.sprints(sprint("alpha", doc{"done": []doc{{"run": "test -e alpha/lib.sh -a -e '" + flag + "'"}}}))
	w.run(0, "--no-sandbox")
	w.bob(0, "recheck", "--no-sandbox")
	w.must(os.Remove(flag))
	w.wantContains(w.bob(1, "recheck", "--no-sandbox"), "NOT confirmed", "criterion: the check")
}

func TestExportOverwritesOnlyARecord(t *testing.T) {
	w := shellWorld(t)
	w.run(0)
	w.wantContains(w.bob(2, "recheck", "--export", "suite.sh"), "is not a record")
	w.bob(0, "recheck", "--export", w.path("record"))
	w.bob(0, "recheck", "--export", w.path("record"))
}
