package plan

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/agent/tools"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/config/project"
	"bob/internal/job/scaffold"
	"bob/internal/job/trial"
	"bob/internal/lang"
	"bob/internal/lang/spec"
	"bob/internal/record/journal"
	"bob/internal/run/preflight"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
	"bob/internal/workspace/services"
)

// Commands are a project's settings as a model proposes them. They start in the project's folder.
type Commands struct {
	Setup, Test, Format string
	TestReport          string `json:"test_report"`
	Checks              []project.Check
	Env                 map[string]string
	Services            []project.Service
}

// commandsSchema describes the fields of [Commands] that any plan may set, and searchSchema those that only a search may.
const (
	commandsSchema = `"setup": {"type": "string"}, "test": {"type": "string"}, "test_report": {"type": "string"}`
	searchSchema   = `"format": {"type": "string"}, "env": {"type": "object", "additionalProperties": {"type": "string"}},
	"checks": {"type": "array", "items": {"type": "object", "properties": {"name": {"type": "string"}, "run": {"type": "string"}},
		"required": ["name", "run"]}},
	"services": {"type": "array", "items": {"type": "object", "properties": {"name": {"type": "string"},
		"kind": {"type": "string", "enum": ["postgres", "redis"]}, "start": {"type": "string"}, "ready": {"type": "string"}},
		"required": ["name"]}}`
)

// settings returns the commands without control characters. An empty list counts as left out, so it drops no check.
func (c Commands) settings() project.Project {
	clean := func(s string) string { return strings.TrimSpace(text.Sanitize(s)) }
	p := project.Project{Setup: clean(c.Setup), Test: clean(c.Test), TestReport: clean(c.TestReport), Format: clean(c.Format)}
	for _, check := range c.Checks {
		p.Checks = append(p.Checks, project.Check{Name: check.Name, Run: clean(check.Run)})
	}
	for _, s := range c.Services {
		p.Services = append(p.Services, project.Service{Name: s.Name, Kind: s.Kind, Start: clean(s.Start), Ready: clean(s.Ready)})
	}
	if len(c.Env) > 0 {
		p.Env = maps.Clone(c.Env)
	}
	return p
}

// knownCommands is what bob knows of a project's commands before it asks a model. The prompts read its fields.
type knownCommands struct {
	user git.UserRepo
	dir  string
	// Project is what a board in dir gets if it has no commands but apart.
	preflight.Project
	// apart is what such a board needs of its own, if bob.yaml is for another folder.
	apart project.Project
	// hasCode is false for a project that has yet to be begun, in which nothing can be tried.
	hasCode bool
	// namesTests is set if detection expects per-test results, which a model's commands must then give too.
	namesTests bool
	tried      trial.Result
}

// loadKnownCommands resolves the settings of the project in dir, and checks that this machine has its services.
func loadKnownCommands(ctx context.Context, deps preflight.Deps, dir string) (k knownCommands, err error) {
	k = knownCommands{user: deps.User, dir: dir}
	k.Project, err = k.resolve(ctx, project.Project{})
	if err != nil {
		return k, err
	}
	if k.File != nil {
		detected := scaffold.Detect(k.user.Root, dir)
		if detected.Test != "" {
			k.apart = scaffold.Apart(*k.File, detected.Project, dir)
		}
		k.Project, err = k.resolve(ctx, k.apart.In(dir))
		if err != nil {
			return k, err
		}
	}
	files, err := k.user.FS(ctx, k.user.Head)
	if err != nil {
		return k, err
	}
	folder, err := fs.Sub(files, cmp.Or(dir, "."))
	if err != nil {
		return k, err
	}
	k.hasCode = preflight.HasCode(folder)
	k.namesTests = namesTests(folder, k.Detected.Project)
	return k, services.Check(deps.Sandbox, k.Project.Project)
}

// resolve returns the settings that a run would give to a board with these of its own.
func (k knownCommands) resolve(ctx context.Context, own project.Project) (preflight.Project, error) {
	return preflight.ResolveProject(ctx, k.user, preflight.ProjectQuery{Own: own, OwnSource: "detection", Dir: k.dir, Commit: k.user.Head})
}

// NeedSearch reports whether the project has code, but no commands that work.
func (k knownCommands) NeedSearch() bool { return k.hasCode && (k.Test == "" || !k.tried.Works()) }

// Settled reports whether the commands are the user's own and work, so that a model has no say in them.
func (k knownCommands) Settled() bool {
	return k.File != nil && k.File.Test != "" && k.apart.Test == "" && !k.NeedSearch()
}

// Faults describes to a model what failed in the trial.
func (k knownCommands) Faults() string {
	return text.Clip(strings.Join(k.tried.Faults(), "\n\n"), 6000)
}

// Shown returns the known commands for a prompt. Detected ones start in the project's folder, as a model's must.
func (k knownCommands) Shown() string {
	if k.apart.Test != "" {
		return k.apart.YAML()
	}
	if k.File == nil {
		return k.Detected.YAML()
	}
	return k.YAML()
}

// own returns the settings that a board has of its own, given a model's proposal.
// A board with its own test gets nothing from detection, so it carries the detected checks and services itself.
func (k knownCommands) own(c Commands) project.Project {
	proposed := c.settings()
	defaults := k.Detected.Project
	if k.apart.Test != "" {
		defaults = k.apart
	}
	// A model that writes its own test also says what setup that needs, which may be none.
	if proposed.Test != "" && proposed.Test != defaults.Test {
		defaults.Setup = ""
	}
	merged := proposed.Over(defaults)
	if k.Settled() || merged.Fingerprint() == k.Detected.Fingerprint() {
		return k.apart
	}
	return merged
}

// tryKnownCommands tries the known commands, before any model is paid, and tells the user if a model must search.
func (p *planner) tryKnownCommands(ctx context.Context) (err error) {
	k := &p.Known
	if k.hasCode && k.Test != "" {
		k.tried, err = trial.Run(ctx, p.Gates, board.Board{Dir: p.Dir, Project: k.Project.Project}, p.Commit)
	}
	if err != nil || !k.NeedSearch() {
		return err
	}
	warning := "bob recognises no test runner here, so the planner gets a shell on a throwaway copy to search for commands, which is paid for"
	if k.Test != "" {
		warning = "the commands from " + k.Source + " do not work here, so the planner gets a shell on a throwaway copy " +
			"to search for others, which is paid for; `bob doctor project` shows the failure"
	}
	return p.Log.Append(ctx, journal.Warned{Text: warning})
}

// commandFaults tries the commands of a complete board as a run would, and returns what a model must correct.
func (p planner) commandFaults(ctx context.Context, b board.Board) (trial.Result, []string, error) {
	if b.Test == "" {
		return trial.Result{}, []string{"test is empty. Give the command that runs the whole suite."}, nil
	}
	if err := services.Check(p.Pool.Sandbox, b.Project); err != nil {
		return trial.Result{}, []string{err.Error()}, nil //nolint:nilerr // The model can do without the service.
	}
	result, err := trial.Run(ctx, p.Gates, b, p.Commit)
	if !p.Known.hasCode && result.Baseline.Base != "" {
		// The checks of a project that has no code yet cannot be expected to run.
		return result, nil, err
	}
	// A model cannot drop the project's own linter, so it must not be held up by one that this machine lacks.
	result = result.Excusing(p.Known.Project.Project)
	suite := result.Baseline.Suite
	switch {
	case err != nil || !result.Works():
		return result, result.Faults(), err
	case suite.PerTest || p.Known.Settled() || b.Test == p.Known.Test:
		return result, nil, nil
	case p.Known.namesTests:
		return result, []string{"test names no tests, so a lost one would go unseen. Have it write JUnit XML to test_report."}, nil
	}
	vacuous, err := p.passesWithoutFiles(ctx, b)
	if vacuous {
		return result, []string{"test passes even when every file is removed, so it tests nothing. Run the project's real suite."}, err
	}
	return result, nil, err
}

// passesWithoutFiles reports whether a suite that gives only an exit code passes with all committed files removed, as `true` does.
func (p planner) passesWithoutFiles(ctx context.Context, b board.Board) (_ bool, err error) {
	checkout, err := p.Pool.Checkout(ctx, p.Commit)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, checkout.Close()) }()
	// The services are left out, since their own scripts are among the files.
	b.Services = nil
	if _, err := checkout.Setup(ctx, b.Project); err != nil {
		return false, err
	}
	if _, err := checkout.Run(ctx, sandbox.Command{Script: "git ls-files -z | xargs -0 rm -rf --"}); err != nil {
		return false, err
	}
	result, err := checkout.Run(ctx, workspace.Script(b.Test))
	return err == nil && result.OK(), err
}

// shellTools returns the tools with which a model tries commands on a throwaway checkout, and the function that removes it.
func (p planner) shellTools(outputLimit int) (set []agent.Tool, remove func() error) {
	var checkout *workspace.Checkout
	open := func(ctx context.Context) (_ *workspace.Checkout, err error) {
		if checkout == nil {
			checkout, err = p.Pool.Checkout(ctx, p.Commit)
		}
		return checkout, err
	}
	setup := agent.NewTool("setup", "Run a command that installs dependencies, with the network, in the copy that shell uses.",
		`{"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]}`,
		func(ctx context.Context, args struct{ Command string }) (string, error) {
			c, err := open(ctx)
			if err != nil {
				return "", err
			}
			result, err := c.Setup(ctx, project.Project{Setup: text.Sanitize(args.Command), Env: p.Known.Env})
			return text.Clip(tools.FormatResult(result), outputLimit), err
		})
	return []agent.Tool{tools.Shell(open, outputLimit), setup}, func() error {
		if checkout == nil {
			return nil
		}
		return checkout.Close()
	}
}

// offer writes verified settings, which start at the top of the repository, as bob.yaml or else beside it.
func (k knownCommands) offer(settings project.Project, origin string, force bool) (*scaffold.File, error) {
	file, err := scaffold.OfferProject(k.user.Root, k.dir, settings.File(origin), force)
	if err != nil {
		return nil, err
	}
	return &file, nil
}

func foundBy(model, job string) string {
	return model + " found these commands, and bob tried them in its sandbox. `bob receipts " + job + "` shows the cost."
}

// namesTests reports whether the commands that were detected in a folder give per-test results.
func namesTests(folder fs.FS, detected project.Project) bool {
	return detected.TestReport != "" || detected.Test != "" && slices.ContainsFunc(lang.Runners(), func(r spec.Runner) bool {
		if r.Detect == nil || r.NewReader == nil {
			return false
		}
		commands, found := r.Detect(spec.Project{FS: folder})
		return found && commands.Test == detected.Test
	})
}
