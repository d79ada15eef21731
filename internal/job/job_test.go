package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"bob/internal/base/usage"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace/home"
	"bob/internal/workspace/home/hometest"
)

var (
	repeatable = Kind{Name: journal.VerifyJob}
	oneOff     = Kind{Name: journal.ReviewJob, Continues: Never}
)

// runAndEnd runs a job that ends with an interruption, or with nil, and returns its id.
func runAndEnd(t *testing.T, h *home.Home, spec Spec, interruption error) string {
	t.Helper()
	id, err := Run(t.Context(), h, spec, func(ctx context.Context, env *Env) (string, error) {
		_, err := env.End(ctx, interruption)
		return env.ID, err
	})
	hometest.Check(t, err)
	return id
}

func TestOnlyAnUnfinishedJobIsContinued(t *testing.T) {
	h := hometest.Open(t)
	spec := Spec{Kind: repeatable, Key: []string{"a", "b"}}
	// The id is stored, so the hash of a key must not change.
	const first, second = "verify-facdde7abf-1", "verify-facdde7abf-2"
	got := []string{runAndEnd(t, h, spec, context.Canceled), runAndEnd(t, h, spec, nil), runAndEnd(t, h, spec, nil)}
	if want := []string{first, first, second}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if hashKey([]string{"ab", ""}) == hashKey(spec.Key) {
		t.Error("two keys with the same letters have one hash")
	}
	spec.Kind = oneOff
	if id := runAndEnd(t, h, spec, context.Canceled); id == runAndEnd(t, h, spec, nil) {
		t.Errorf("%s was continued", id)
	}
}

func TestRunRecordsTheEndUnlessTheWorkFails(t *testing.T) {
	h := hometest.Open(t)
	for _, failure := range []error{nil, errors.New("the disk is full")} {
		spec := Spec{Kind: repeatable, Key: []string{fmt.Sprint(failure)}}
		id, err := Run(t.Context(), h, spec, func(_ context.Context, env *Env) (string, error) { return env.ID, failure })
		r, loadErr := state.Load(t.Context(), h.Journal.Log(id))
		hometest.Check(t, loadErr)
		if !errors.Is(err, failure) || IsFinished(r) != (failure == nil) {
			t.Errorf("after %v, got %v and the end %+v", failure, err, r.Ended)
		}
	}
}

func TestEqualJobsExcludeEachOtherOnOneMachine(t *testing.T) {
	for _, kind := range []Kind{repeatable, oneOff} {
		t.Run(string(kind.Name), func(t *testing.T) {
			t.Parallel()
			h := hometest.Open(t)
			spec := Spec{Kind: kind, Key: []string{"same"}}
			_, err := Run(t.Context(), h, spec, func(ctx context.Context, _ *Env) (bool, error) {
				runAndEnd(t, h, Spec{Kind: kind, Key: []string{"another"}}, nil)
				return Run(ctx, h, spec, func(context.Context, *Env) (bool, error) { return true, nil })
			})
			if !errors.Is(err, ErrAlreadyRunning) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestStopCancelsTheWork(t *testing.T) {
	h := hometest.Open(t)
	reason, err := Run(t.Context(), h, Spec{Kind: repeatable}, func(ctx context.Context, env *Env) (string, error) {
		hometest.Check(t, env.Log.Append(ctx, journal.StopRequested{}))
		<-ctx.Done()
		return DescribeInterruption(ctx, ctx.Err()), nil
	})
	if err != nil || !strings.HasPrefix(reason, "it was stopped.") {
		t.Errorf("got %q, %v", reason, err)
	}
}

func TestAnAgentContinuesUnderTheUsersCap(t *testing.T) {
	h := hometest.Open(t)
	capAfter := func(limit journal.Money) journal.Money {
		spec := Spec{Kind: repeatable, Fleet: hometest.WriteFleet(t, h, hometest.NoProvider), Settings: Settings{Cap: limit}}
		_, r, err := Load(t.Context(), h, runAndEnd(t, h, spec, context.Canceled))
		hometest.Check(t, err)
		return r.Process.Caps.Run
	}
	low := journal.USD(0.25)
	if got := capAfter(low); got != low {
		t.Errorf("the user's cap is %s", got)
	}
	h.Actor = journal.Agent
	if got := capAfter(0); got != low {
		t.Errorf("the agent's cap is %s", got)
	}
}

func TestSavedReportIsLoadedOnlyAsItsOwnKind(t *testing.T) {
	h := hometest.Open(t)
	id, err := Run(t.Context(), h, Spec{Kind: repeatable}, func(ctx context.Context, env *Env) (string, error) {
		return env.ID, errors.Join(env.SaveReport(ctx, "subject", 1), env.SaveReport(ctx, "subject", 2))
	})
	hometest.Check(t, err)
	if got, err := LoadReport[int](t.Context(), h, repeatable, id); got != 2 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
	if _, err := LoadReport[int](t.Context(), h, oneOff, id); !usage.Is(err) {
		t.Errorf("got %v", err)
	}
}

func TestAuthorsAreNamedByFamilyOrModel(t *testing.T) {
	f := hometest.WriteFleet(t, hometest.Open(t), hometest.NoProvider)
	for author, excludesCritic := range map[string]bool{"birch": true, " Reviewer": true, "Birch-4": true, "oak": false} {
		critics := CriticFamilies(f, AuthorFamilies(f, []string{author}))
		warnings := WarnUnknownAuthors(f, []string{author})
		if (len(critics) == 0) != excludesCritic || (len(warnings) == 0) != excludesCritic {
			t.Errorf("%q leaves %v, with the warnings %v", author, critics, warnings)
		}
	}
}
