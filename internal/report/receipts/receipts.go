// Package receipts reports what a run cost and what it verified. Its types are the JSON of `bob receipts --json`.
//
// Receipts are computed from the journal alone, so a later change to the fleet or the board cannot alter them.
package receipts

import (
	"context"
	"time"

	"bob/internal/base/llm"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/status"
)

// Receipts are the report on one run or job.
type Receipts struct {
	Run string `json:"run"`
	// State and Branch are empty for a job, which builds nothing.
	State  status.State `json:"state"`
	Branch string       `json:"integration_branch"`
	// Usage is the total of all calls. The rows of Roles add up to it, and so do those of Models.
	Usage
	Budget journal.Dollars `json:"budget_usd"`
	// Reserved is the most that the calls in flight can cost. It is not part of Metered.
	Reserved journal.Dollars `json:"reserved_usd"`
	// Elapsed is the time during which a process was executing the run.
	Elapsed Seconds `json:"elapsed_seconds"`

	// FrontierFree is set if no frontier model wrote or audited any code.
	FrontierFree   bool `json:"frontier_free"`
	FrontierAudits int  `json:"frontier_audits"`
	// Sandboxes lists every sandbox backend that the run used. "none" means that the user turned the sandbox off.
	Sandboxes []string `json:"sandboxes"`
	Tests     Tests    `json:"tests"`
	Corpora   []Corpus `json:"corpora"`
	// Record is the digest of the run's events, which `bob recheck --digest` takes.
	Record string `json:"record_digest"`

	Fallbacks     []Fallback        `json:"fallbacks"`
	Interventions []Intervention    `json:"interventions"`
	Decisions     []status.Decision `json:"decisions"`
	Canaries      []CanaryScore     `json:"canaries"`
	// Planning is the part of the total that was used to plan the board.
	Planning *Usage    `json:"planning,omitempty"`
	Roles    []*Role   `json:"roles"`
	Models   []*Model  `json:"models"`
	Sprints  []*Sprint `json:"sprints"`
	// Review is the final review, including its repairs.
	Review *Sprint `json:"review"`
}

// CanaryScore says how many planted bugs one critic caught.
type CanaryScore struct {
	state.CanaryScore
	CatchRate float64 `json:"catch_rate"`
}

// Corpus is a folder of the user's that the tests read through a clone.
type Corpus struct {
	journal.Corpus
	// Unmoved is set if the folder was checked when the run last ended, and had not changed.
	Unmoved bool `json:"unmoved"`
}

// Role holds the usage of one role.
type Role struct {
	Role llm.Role `json:"role"`
	Usage
}

// Model holds the usage of one model, under one kind of billing.
type Model struct {
	journal.ModelRef
	Billing journal.Billing `json:"billing"`
	// ServedBy lists the ids of the models that, according to the provider, really answered.
	ServedBy []string `json:"served_by"`
	Usage
}

// Sprint holds the usage of one sprint, the models that worked on it, and what was verified.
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

	// frontierAuditTasks names the audits in which a frontier critic answered, so that each is counted once.
	frontierAuditTasks []string
}

// Dropped is the state of a sprint that the user removed from the board. Its cost stays in the receipts.
const Dropped status.State = "dropped"

// Fallback is one switch to a later model in a role's list.
type Fallback struct {
	journal.FallbackUsed
	Sprint string    `json:"sprint"`
	At     time.Time `json:"at"`
}

// Bill is the short form of the receipts, which a job includes in its result.
type Bill struct {
	Metered   journal.Dollars `json:"metered_usd"`
	InDoubt   journal.Dollars `json:"in_doubt_usd"`
	Plan      journal.Dollars `json:"plan_usd"`
	Fallbacks []Fallback      `json:"fallbacks"`
}

// Bill returns the short form of the receipts.
func (r Receipts) Bill() Bill {
	return Bill{Metered: r.Metered, InDoubt: r.InDoubt, Plan: r.Plan, Fallbacks: r.Fallbacks}
}

// Load returns the receipts of a run or job. live says whether a process is executing it.
func Load(ctx context.Context, log journal.Log, live bool) (Receipts, error) {
	entries, err := log.Events(ctx, 0)
	if err != nil {
		return Receipts{}, err
	}
	run := state.Fold(log.Run, entries)
	return FromEntries(ctx, log, entries, run, status.Of(run, live))
}

// FromEntries is like [Load], for a caller that has already read the entries and computed their state and status.
// It reads only test results from log.
func FromEntries(
	ctx context.Context, log journal.Log, entries []journal.Entry, run *state.Run, current status.Run,
) (Receipts, error) {
	b := newBuilder(run, current)
	for _, entry := range entries {
		b.add(entry)
	}
	if current.Live {
		b.Reserved = journal.Dollars(run.Reserved())
	} else {
		b.addLostCalls(entries, run.OpenCalls)
	}

	r := b.Receipts
	isJob := run.Repo == ""
	if isJob {
		r.State = ""
		r.Branch = ""
		r.Sprints = []*Sprint{}
	}
	var err error
	r.Tests, err = compareTests(ctx, log, run)
	return r, err
}
