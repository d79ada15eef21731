package receipts

import (
	"cmp"
	"slices"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/status"
)

// builder adds up a run's events into receipts.
type builder struct {
	Receipts
	sprintByID map[string]*Sprint
	callByID   map[string]state.Call
	// stoppedBy says who asked the current process to stop. A signal leaves no request, and counts as the user's.
	stoppedBy journal.Actor
	// lastEventAt is the time of the last event that a process wrote. It is zero until the first process starts.
	lastEventAt time.Time
}

// newBuilder starts the receipts with all that the run's state and status already say.
func newBuilder(run *state.Run, current status.Run) *builder {
	// The lists start empty, so that JSON shows them as [] and not as null.
	b := &builder{
		Receipts: Receipts{
			Run:           run.ID,
			State:         current.State,
			Branch:        current.Branch,
			Budget:        current.Budget,
			FrontierFree:  true,
			Sandboxes:     []string{},
			Corpora:       []Corpus{},
			Record:        run.Digest,
			Fallbacks:     []Fallback{},
			Interventions: []Intervention{},
			Decisions:     current.Decisions,
			Canaries:      []CanaryScore{},
			Roles:         []*Role{},
			Models:        []*Model{},
			Sprints:       []*Sprint{},
		},
		sprintByID: map[string]*Sprint{},
		callByID:   map[string]state.Call{},
	}
	for _, score := range run.CanaryScores {
		b.Canaries = append(b.Canaries, CanaryScore{CanaryScore: score, CatchRate: float64(score.Caught) / float64(score.Planted)})
	}
	for _, corpus := range run.Corpora {
		b.Corpora = append(b.Corpora, Corpus{Corpus: corpus, Unmoved: run.CorporaChecked})
	}
	for _, s := range current.Sprints {
		b.Sprints = append(b.Sprints, b.newSprint(s))
	}
	b.Review = b.newSprint(current.Review)
	return b
}

func (b *builder) newSprint(s status.Sprint) *Sprint {
	row := &Sprint{
		ID:           s.ID,
		State:        s.State,
		Authors:      []journal.ModelRef{},
		Critics:      []journal.ModelRef{},
		FrontierFree: true,
		Criteria:     s.Criteria,
		Findings:     s.Findings,
		Checks:       s.Checks,
		Replies:      s.Replies,
		Tasks:        s.Tasks,
	}
	b.sprintByID[s.ID] = row
	return row
}

// sprint returns the row of a sprint. A sprint that has events but is not on the board gets a row as Dropped.
func (b *builder) sprint(id string) *Sprint {
	if b.sprintByID[id] == nil {
		b.Sprints = append(b.Sprints, b.newSprint(status.Sprint{ID: id, State: Dropped}))
	}
	return b.sprintByID[id]
}

func (b *builder) add(entry journal.Entry) {
	if intervention, ok := interventionOf(entry); ok {
		// An intervention adds no elapsed time, because it may come long after the process has ended.
		b.Interventions = append(b.Interventions, intervention)
		return
	}
	switch e := entry.Event.(type) {
	case journal.ProcessStarted:
		b.lastEventAt = entry.At
		b.stoppedBy = journal.Person
		if e.Sandbox != "" {
			b.Sandboxes = appendUnique(b.Sandboxes, e.Sandbox)
		}
	case journal.NodeJoined:
		b.Sandboxes = appendUnique(b.Sandboxes, e.Sandbox)
	case journal.StopRequested:
		b.stoppedBy = e.By
	case journal.ProcessEnded:
		if e.Stopped {
			b.Interventions = append(b.Interventions, Intervention{Kind: Stop, By: b.stoppedBy, Sprint: entry.Sprint, At: entry.At})
		}
	case journal.CallStarted:
		b.callByID[e.Call] = state.Call{Sprint: entry.Sprint, CallStarted: e}
	case journal.CallEnded:
		b.addCall(b.callByID[e.Call], e)
	case journal.FallbackUsed:
		b.Fallbacks = append(b.Fallbacks, Fallback{FallbackUsed: e, Sprint: entry.Sprint, At: entry.At})
	case journal.RoundStarted:
		b.sprint(entry.Sprint).Rounds = e.Round
	case journal.WorkSubmitted:
		s := b.sprint(entry.Sprint)
		for _, d := range e.Dictated {
			s.Dictated = appendUnique(s.Dictated, d)
			b.addAuthor(s, d.By)
		}
	}
	if !b.lastEventAt.IsZero() {
		b.Elapsed += Seconds(entry.At.Sub(b.lastEventAt))
		b.lastEventAt = entry.At
	}
}

// addLostCalls charges the calls that were open when the process was killed. It takes them in the order of the
// entries and not of the map, so that the receipts are the same every time.
func (b *builder) addLostCalls(entries []journal.Entry, open map[string]state.Call) {
	for _, entry := range entries {
		started, ok := entry.Event.(journal.CallStarted)
		if ok && open[started.Call].Call != "" {
			b.addCall(open[started.Call], started.Lost())
		}
	}
}

// addCall adds a call to the total, and to the rows of its role, its model and its sprint.
func (b *builder) addCall(call state.Call, ended journal.CallEnded) {
	b.Usage.add(call.Billing, ended)
	b.role(call.Role).add(call.Billing, ended)
	model := b.model(call.ModelRef, call.Billing)
	model.add(call.Billing, ended)
	if ended.ServedBy != "" {
		model.ServedBy = appendUnique(model.ServedBy, ended.ServedBy)
	}
	if call.Task == journal.PlanTask {
		b.Planning = cmp.Or(b.Planning, &Usage{})
		b.Planning.add(call.Billing, ended)
	}
	if call.Owner() == "" {
		return
	}

	s := b.sprint(call.Owner())
	s.add(call.Billing, ended)
	if ended.Failure != "" {
		return
	}
	// The other roles only advise, so a frontier model in one of them leaves the run frontier-free.
	switch call.Role {
	case llm.Worker:
		b.addAuthor(s, call.ModelRef)
	case llm.Critic:
		b.addCritic(s, call)
	default:
	}
}

func (b *builder) addAuthor(s *Sprint, model journal.ModelRef) {
	s.Authors = appendUnique(s.Authors, model)
	if model.Tier == fleet.Frontier {
		b.markFrontierUsed(s)
	}
}

func (b *builder) addCritic(s *Sprint, call state.Call) {
	s.Critics = appendUnique(s.Critics, call.ModelRef)
	if call.Tier != fleet.Frontier {
		return
	}
	b.markFrontierUsed(s)
	if !slices.Contains(s.frontierAuditTasks, call.Task) {
		s.frontierAuditTasks = append(s.frontierAuditTasks, call.Task)
		s.FrontierAudits++
		b.FrontierAudits++
	}
}

func (b *builder) markFrontierUsed(s *Sprint) {
	s.FrontierFree = false
	b.FrontierFree = false
}

// role returns the row of a role, and adds it if there is none.
func (b *builder) role(role llm.Role) *Role {
	for _, row := range b.Roles {
		if row.Role == role {
			return row
		}
	}
	row := &Role{Role: role}
	b.Roles = append(b.Roles, row)
	return row
}

// model returns the row of a model under one kind of billing, and adds it if there is none.
func (b *builder) model(model journal.ModelRef, billing journal.Billing) *Model {
	for _, row := range b.Models {
		if row.ModelRef == model && row.Billing == billing {
			return row
		}
	}
	row := &Model{ModelRef: model, Billing: billing, ServedBy: []string{}}
	b.Models = append(b.Models, row)
	return row
}

func appendUnique[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
