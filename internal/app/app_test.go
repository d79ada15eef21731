package app

import (
	"strings"
	"testing"

	"bob/internal/job/plan"
	"bob/internal/record/journal"
	"bob/internal/run/control"
	"bob/internal/workspace/home"
	"bob/internal/workspace/home/hometest"
)

func TestEveryRegisteredKindIsFoundByItsID(t *testing.T) {
	for _, want := range jobKinds {
		if got, isJob := JobKindOf(want.Name.ID("1")); !isJob || got.Name != want.Name {
			t.Errorf("%s: got %q; is it in the journal's list of kinds?", want.Name, got.Name)
		}
	}
	if _, isJob := JobKindOf(home.NewID()); isJob {
		t.Error("a run was taken for a job")
	}
}

func TestNoPlanIsPaidForIfItsRunCannotStart(t *testing.T) {
	h := hometest.Open(t)
	hometest.CreateRepo(t, h, map[string]string{"README.md": ""})
	_, err := StartRun(t.Context(), h, RunRequest{Options: control.Options{Remote: "origin"}, Plan: &plan.Options{Idea: "Double."}})
	if !IsUsageError(err) || !strings.Contains(err.Error(), "BOB_DATABASE_URL") {
		t.Errorf("got %v", err)
	}
}

func TestJobThatMayNeedApprovalIsNotDetached(t *testing.T) {
	h := hometest.Open(t)
	hometest.Check(t, h.Journal.Log("screen-1").Append(t.Context(), journal.ProcessStarted{}))
	if err := ResumeDetached(t.Context(), h, "screen-1", control.Options{}); !IsUsageError(err) {
		t.Errorf("got %v", err)
	}
}

func TestDashboardTokenLastsUntilItIsRenewed(t *testing.T) {
	h := hometest.Open(t)
	var tokens []string
	for _, renew := range []bool{false, false, true} {
		token, err := DashboardToken(t.Context(), h, renew)
		hometest.Check(t, err)
		tokens = append(tokens, token)
	}
	if tokens[0] != tokens[1] || tokens[1] == tokens[2] {
		t.Errorf("got %v", tokens)
	}
}
