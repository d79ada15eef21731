// Package receipts accounts for a run: every call, cent and fallback, from the
// journal alone. Nothing here is taken from configuration.
package receipts

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/status"
)

// Receipts are the account of one run.
type Receipts struct {
	Run    string       `json:"run"`
	State  status.State `json:"state"`
	Branch string       `json:"integration_branch"`
	Usage
	Budget   journal.Dollars `json:"budget_usd"`
	Reserved journal.Dollars `json:"reserved_usd"` // by calls in flight, and not yet in Metered
	Elapsed  Seconds         `json:"elapsed_seconds"`

	FrontierFree   bool     `json:"frontier_free"`
	FrontierAudits int      `json:"frontier_audits"`
	Sandboxes      []string `json:"sandboxes"` // all that it ran under; "none" is an opt-out
	Tests          Tests    `json:"tests"`
	Corpora        []Corpus `json:"corpora"`
	Record         string   `json:"record_digest"` // for `bob recheck --digest`

	Fallbacks     []Fallback        `json:"fallbacks"`
	Interventions []Intervention    `json:"interventions"`
	Decisions     []status.Decision `json:"decisions"`
	Canaries      []Canaries        `json:"canaries"`
	Planning      *Usage            `json:"planning,omitempty"` // the part of the whole that went on making the board
	Roles         []*Role           `json:"roles"`
	Models        []*Model          `json:"models"`
	Sprints       []*Sprint         `json:"sprints"`
	Review        *Sprint           `json:"review"` // of the finished branch, with its repairs
}

// Canaries is how one critic did on planted bugs.
type Canaries struct {
	state.CanaryScore
	CatchRate float64 `json:"catch_rate"`
}

// Corpus is a live folder that tests read through a clone.
type Corpus struct {
	journal.Corpus
	Unmoved bool `json:"unmoved"` // as compared when the run last ended
}

// Role is what one role used.
type Role struct {
	Role llm.Role `json:"role"`
	Usage
}

// Model is what one model used.
type Model struct {
	journal.ModelRef
	Billing  journal.Billing `json:"billing"`
	ServedBy []string        `json:"served_by"` // the ids that its provider said had answered
	Usage
}

// Sprint is what one sprint used, and who did its work.
type Sprint struct {
	ID    string       `json:"id"`
	State status.State `json:"state"`
	Usage
	Rounds         int                      `json:"rounds"`
	Authors        []journal.ModelRef       `json:"authors"`
	Critics        []journal.ModelRef       `json:"critics"`
	FrontierFree   bool                     `json:"frontier_free"`
	FrontierAudits int                      `json:"frontier_audits"`
	Criteria       []status.Criterion       `json:"criteria"`
	Findings       []status.Finding         `json:"findings"`
	Checks         []journal.Check          `json:"checks"`
	Replies        []journal.ManagerReplied `json:"manager_answers,omitempty"`
	Tasks          []journal.TaskResult     `json:"tasks,omitempty"`
	Dictated       []journal.Dictation      `json:"dictated,omitempty"`

	audits []string // the tasks that a frontier critic answered in
}

// Dropped is the state of a sprint that a person took off the board.
const Dropped status.State = "dropped"

// Fallback is one step down a role's class.
type Fallback struct {
	journal.FallbackUsed
	Sprint string    `json:"sprint"`
	At     time.Time `json:"at"`
}

// Intervention is something that a person or an agent did to the run.
type Intervention struct {
	Kind   Act           `json:"kind"`
	By     journal.Actor `json:"by"`
	Sprint string        `json:"sprint,omitempty"`
	Detail string        `json:"detail,omitempty"`
	At     time.Time     `json:"at"`
}

// Act is a kind of intervention.
type Act string

// The kinds of intervention.
const (
	Answer Act = "answer"
	Resume Act = "resume"
	Budget Act = "budget"
	Amend  Act = "board"
	Stop   Act = "stop"
	Note   Act = "note"
	Retry  Act = "retry"
)

// Load returns a run's receipts. live says whether a process holds the run.
func Load(ctx context.Context, log journal.Log, live bool) (Receipts, error) {
	entries, err := log.Events(ctx, 0)
	if err != nil {
		return Receipts{}, err
	}
	run := state.Fold(log.Run, entries)
	return FromEntries(ctx, log, entries, run, status.Of(run, live))
}

// FromEntries is [Of] for one who has the entries, and what follows from them.
func FromEntries(ctx context.Context, log journal.Log, entries []journal.Entry, run *state.Run, now status.Run) (_ Receipts, err error) {
	t := tally{Receipts: Receipts{Run: run.ID, State: now.State, Branch: now.Branch, Budget: now.Budget, FrontierFree: true,
		Sandboxes: []string{}, Fallbacks: []Fallback{}, Interventions: []Intervention{}, Roles: []*Role{}, Models: []*Model{}},
		sprints: map[string]*Sprint{}, began: map[string]state.Call{}}
	t.Record, t.Corpora, t.Decisions = run.Digest, []Corpus{}, now.Decisions
	t.Canaries = []Canaries{}
	for _, w := range run.CanaryScores {
		t.Canaries = append(t.Canaries, Canaries{w, float64(w.Caught) / float64(w.Planted)})
	}
	for _, c := range run.Corpora {
		t.Corpora = append(t.Corpora, Corpus{c, run.CorporaChecked})
	}
	for _, s := range append(now.Sprints, now.Review) {
		line := t.sprint(s.ID)
		line.State = s.State
		line.Criteria = s.Criteria
		line.Findings = s.Findings
		line.Checks = s.Checks
		line.Replies = s.Replies
		line.Tasks = s.Tasks
	}
	t.Sprints, t.Review = t.Sprints[:len(now.Sprints)], t.Sprints[len(now.Sprints)]
	for _, e := range entries {
		t.add(e)
	}
	if now.Live {
		t.Reserved = journal.Dollars(run.Reserved())
	} else {
		for _, e := range entries { // in order, so that the receipts are always the same
			if began, ok := e.Event.(journal.CallStarted); ok && run.OpenCalls[began.Call].Call != "" {
				t.call(run.OpenCalls[began.Call], began.Lost())
			}
		}
	}
	if run.Repo == "" { // a job that builds nothing
		t.State, t.Branch, t.Sprints = "", "", []*Sprint{}
	}
	t.Tests, err = testsOf(ctx, log, run)
	return t.Receipts, err
}

// tally adds events up.
type tally struct {
	Receipts
	sprints map[string]*Sprint
	began   map[string]state.Call
	stopper journal.Actor
	last    time.Time // of an event while a process held the run; zero between processes
}

func (t *tally) sprint(id string) *Sprint {
	if t.sprints[id] == nil {
		t.sprints[id] = &Sprint{ID: id, State: Dropped, FrontierFree: true, Authors: []journal.ModelRef{}, Critics: []journal.ModelRef{}}
		t.Sprints = append(t.Sprints, t.sprints[id])
	}
	return t.sprints[id]
}

func (t *tally) add(entry journal.Entry) {
	did := func(kind Act, by journal.Actor, detail string) {
		t.Interventions = append(t.Interventions, Intervention{kind, by, entry.Sprint, detail, entry.At})
	}
	switch e := entry.Event.(type) {
	case journal.ProcessStarted:
		t.last = entry.At
		t.stopper = journal.Person
		if e.Sandbox != "" {
			t.Sandboxes = with(t.Sandboxes, e.Sandbox)
		}
	case journal.NodeJoined:
		t.Sandboxes = with(t.Sandboxes, e.Sandbox)
	case journal.StopRequested:
		t.stopper = e.By
	case journal.CallStarted:
		t.began[e.Call] = state.Call{Sprint: entry.Sprint, CallStarted: e}
	case journal.CallEnded:
		t.call(t.began[e.Call], e)
	case journal.RoundStarted:
		t.sprint(entry.Sprint).Rounds = e.Round
	case journal.WorkSubmitted:
		s := t.sprint(entry.Sprint)
		for _, d := range e.Dictated {
			s.Dictated = with(s.Dictated, d)
			s.Authors = with(s.Authors, d.By)
			if d.By.Tier == fleet.Frontier {
				s.FrontierFree = false
				t.FrontierFree = false
			}
		}
	case journal.FallbackUsed:
		t.Fallbacks = append(t.Fallbacks, Fallback{e, entry.Sprint, entry.At})
	case journal.ProcessEnded:
		if e.Stopped {
			did(Stop, t.stopper, "")
		}
	case journal.AnswerGiven:
		if len(e.Overrule) > 0 {
			e.Text = "(overrules " + strings.Join(e.Overrule, ", ") + ") " + e.Text
		}
		did(Answer, e.By, e.Text)
		return // a person's word may come long after the process has gone
	case journal.BoardChanged:
		did(Amend, journal.Person, e.Changes)
		return
	case journal.NoteAdded:
		did(Note, journal.Person, e.Text)
		return
	case journal.RetryRequested:
		did(Retry, journal.Person, "")
		return
	case journal.RunResumed:
		if e.Caps == (journal.Caps{}) {
			did(Resume, e.By, "")
		} else {
			did(Budget, e.By, e.Caps.String())
		}
		return
	}
	if !t.last.IsZero() {
		t.Elapsed += Seconds(entry.At.Sub(t.last))
		t.last = entry.At
	}
}

func (t *tally) call(c state.Call, ended journal.CallEnded) {
	t.Usage.add(c.Billing, ended)
	row(&t.Roles, Role{Role: c.Role}, func(r *Role) bool { return r.Role == c.Role }).add(c.Billing, ended)
	model := row(&t.Models, Model{ModelRef: c.ModelRef, Billing: c.Billing, ServedBy: []string{}}, func(m *Model) bool { return m.ModelRef == c.ModelRef && m.Billing == c.Billing })
	model.add(c.Billing, ended)
	if ended.ServedBy != "" {
		model.ServedBy = with(model.ServedBy, ended.ServedBy)
	}
	if c.Task == journal.PlanTask {
		t.Planning = cmp.Or(t.Planning, &Usage{})
		t.Planning.add(c.Billing, ended)
	}
	if c.Owner() == "" {
		return
	}
	s := t.sprint(c.Owner())
	s.add(c.Billing, ended)
	if ended.Failure != "" {
		return
	}
	switch c.Role {
	case llm.Critic:
		s.Critics = with(s.Critics, c.ModelRef)
		if c.Tier == fleet.Frontier && !slices.Contains(s.audits, c.Task) {
			s.audits = append(s.audits, c.Task)
			s.FrontierAudits++
			t.FrontierAudits++
		}
	case llm.Worker:
		s.Authors = with(s.Authors, c.ModelRef)
	default:
		return // judgement may be a frontier model's
	}
	if c.Tier == fleet.Frontier {
		s.FrontierFree = false
		t.FrontierFree = false
	}
}

// row finds a row, and first adds it if need be.
func row[T any](rows *[]*T, fresh T, is func(*T) bool) *T {
	if i := slices.IndexFunc(*rows, is); i >= 0 {
		return (*rows)[i]
	}
	*rows = append(*rows, &fresh)
	return &fresh
}

func with[T comparable](set []T, item T) []T {
	if slices.Contains(set, item) {
		return set
	}
	return append(set, item)
}
