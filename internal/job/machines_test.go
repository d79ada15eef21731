package job_test

import (
	"context"
	"errors"
	"os/exec"
	"testing"

	"bob/internal/base/testkit/pg"
	"bob/internal/config/project"
	"bob/internal/job"
	"bob/internal/job/plan"
	"bob/internal/job/review"
	"bob/internal/model/fake"
	"bob/internal/workspace/home"
	"bob/internal/workspace/home/hometest"
)

// TestSecondMachineCannotRunTheSameJob uses two homes, which share no file lock, so only a lease can refuse the second.
func TestSecondMachineCannotRunTheSameJob(t *testing.T) {
	server := pg.Start(t)
	for name, run := range map[string]func(context.Context, *home.Home) error{
		"plan": func(ctx context.Context, h *home.Home) error {
			_, err := plan.Run(ctx, h, plan.Options{Idea: "Double numbers.", NoSandbox: true})
			return err
		},
		"review": func(ctx context.Context, h *home.Home) error {
			_, err := review.Run(ctx, h, review.Options{Range: "HEAD~1", Commands: project.Project{Test: "true"}, NoSandbox: true})
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			database := server.Database()
			first := hometest.OpenShared(t, database)
			second := hometest.OpenShared(t, database)
			second.WorkDir = first.WorkDir
			createTwoCommits(t, first)
			called := make(chan struct{}, 2)
			hang := func(c fake.Call) fake.Reply {
				called <- struct{}{}
				<-c.Done
				return fake.Reply{}
			}
			provider, err := fake.Serve(map[string]fake.Model{"author": hang, "reviewer": hang})
			hometest.Check(t, err)
			defer provider.Close()
			hometest.WriteFleet(t, first, provider.URL)
			hometest.WriteFleet(t, second, provider.URL)

			// start runs the job until it calls a model. It returns the job's error if the job ends before that.
			start := func(h *home.Home) (stop func(), err error) {
				ctx, cancel := context.WithCancel(t.Context())
				ended := make(chan error, 1)
				go func() { ended <- run(ctx, h) }()
				select {
				case <-called:
					return func() {
						cancel()
						t.Log("the stopped job ended with:", <-ended)
					}, nil
				case err := <-ended:
					return cancel, errors.Join(errors.New("it called no model"), err)
				}
			}
			stopFirst, err := start(first)
			hometest.Check(t, err)
			stopSecond, err := start(second)
			if !errors.Is(err, job.ErrAlreadyRunning) {
				t.Errorf("while the first machine was at work, the second got %v", err)
			}
			stopSecond()
			stopFirst()
			stopSecond, err = start(second)
			if err != nil {
				t.Errorf("after the first machine had stopped, the second got %v", err)
			}
			stopSecond()
		})
	}
}

func createTwoCommits(t *testing.T, h *home.Home) {
	t.Helper()
	hometest.CreateRepo(t, h, map[string]string{"README.md": "One.\n"})
	hometest.WriteFiles(t, h.WorkDir, map[string]string{"README.md": "Two.\n"})
	commit := exec.Command("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qam", "Reword")
	commit.Dir = h.WorkDir
	commit.Env = []string{"HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
	hometest.Check(t, commit.Run())
}
