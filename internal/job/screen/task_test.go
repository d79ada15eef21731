package screen

import (
	"math"
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/base/usage"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/workspace/home/hometest"
)

func TestBadTasksAreRefused(t *testing.T) {
	f := &fleet.Fleet{Roles: map[llm.Role][]*fleet.Model{llm.Vision: {{}}}}
	for want, edit := range map[string]func(*journal.ScreenTask){
		"give a goal":       func(task *journal.ScreenTask) { task.Goal = " " },
		"--max-actions":     func(task *journal.ScreenTask) { task.Actions = maxActions + 1 },
		"give either --url": func(task *journal.ScreenTask) { task.URL = "http://localhost" },
		"are for a browser": func(task *journal.ScreenTask) { task.Secrets = []string{"PASSWORD"} },
		"--permit takes no": func(task *journal.ScreenTask) { task.Permit = []string{"everything"} },
		"--size": func(task *journal.ScreenTask) {
			task.Windows = nil
			task.URL = "http://localhost"
			task.Scale = math.NaN()
		},
	} {
		task := journal.ScreenTask{Goal: "Save.", Windows: []string{"Editor"}, Width: 800, Height: 600, Actions: 1, PerMinute: 1}
		edit(&task)
		if err := normalize(f, &task); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSecretNeverAppearsInAnError(t *testing.T) {
	const secret = "made-up-password"
	t.Setenv("TEST_SECRET", secret)
	for _, task := range []journal.ScreenTask{{Secrets: []string{secret}}, {Goal: "Type " + secret, Secrets: []string{"TEST_SECRET"}}} {
		if _, err := readSecrets(task); !usage.Is(err) || strings.Contains(err.Error(), secret) {
			t.Errorf("got %v", err)
		}
	}
	if got, err := readSecrets(journal.ScreenTask{Secrets: []string{"TEST_SECRET"}}); err != nil || got["TEST_SECRET"] != secret {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestConsentNeedsALiveTask(t *testing.T) {
	h := hometest.Open(t)
	hometest.Check(t, h.Journal.Log("screen-1").Append(t.Context(), journal.ProcessStarted{}))
	if err := Consent(t.Context(), h, "screen-1", 1, true); !usage.Is(err) || !strings.Contains(err.Error(), "bob resume screen-1 --wait") {
		t.Errorf("got %v", err)
	}
}
