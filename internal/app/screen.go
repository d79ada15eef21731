package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/config/fleet"
	"bob/internal/evidence/screen"
	"bob/internal/evidence/screen/driver"
	"bob/internal/evidence/screen/driver/chromium"
	"bob/internal/evidence/screen/driver/x11"
	"bob/internal/evidence/screen/vision"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/receipts"
)

// ScreenOptions say what to do on a screen, and who hears of it.
type ScreenOptions struct {
	journal.ScreenTask
	Asking func(id string, step journal.ScreenStep) // without it, nobody is waited for
	Spending
}

// Screened is how an errand on a screen went.
type Screened struct {
	ID string `json:"screen"`
	screen.Trace
	Folder string `json:"folder"` // of its screenshots and downloads
	receipts.Bill
	Interrupted string `json:"interrupted,omitempty"`
}

// ownTrace names the trace of an errand that is a job of its own.
const ownTrace = "screen"

// ScreenDir is the folder of the screenshots of an errand, or of a run.
func (p Place) ScreenDir(id string) string { return filepath.Join(p.Home, "screens", id) }

// Screen reaches a goal on a screen. Once it has begun, how it went is in the result.
func (a *App) Screen(ctx context.Context, o ScreenOptions) (Screened, error) {
	f, err := a.loadFleet()
	if err != nil {
		return Screened{}, err
	}
	return a.screen(ctx, f, o)
}

// ResumeScreen goes on with an errand, or returns its result if it has one.
func (a *App) ResumeScreen(ctx context.Context, id string, o ScreenOptions) (Screened, error) {
	log, err := a.find(ctx, id)
	if err != nil {
		return Screened{}, err
	}
	r, err := state.Load(ctx, log)
	if err != nil {
		return Screened{}, err
	}
	result, err := a.screened(ctx, log)
	o.ScreenTask = result.Errand
	if err != nil || r.Ended != nil && !r.Ended.Stopped {
		return result, err
	} else if o.Goal == "" {
		return result, misuse("%s had not begun; give its command again", id)
	}
	f, err := a.keyedFleet(cmp.Or(a.Fleet, r.Process.Fleet))
	if err != nil {
		return result, err
	}
	return a.screen(ctx, f, o)
}

func (a *App) screened(ctx context.Context, log journal.Log) (Screened, error) {
	t, err := screen.Read(ctx, log, ownTrace)
	bill, billErr := receipts.Load(ctx, log, false)
	return Screened{ID: log.Run, Trace: t, Folder: a.ScreenDir(log.Run), Bill: bill.Bill()}, errors.Join(err, billErr)
}

func (a *App) screen(ctx context.Context, f *fleet.Fleet, o ScreenOptions) (Screened, error) {
	s := &screen.Session{ScreenTask: o.ScreenTask, Name: ownTrace}
	if err := checkErrand(f, s); err != nil {
		return Screened{}, err
	}
	ctx, j, err := a.takeJob(ctx, f, o.Spending, journal.ScreenJob, s.Goal, s.URL, s.Display, fmt.Sprintf("%q %t", s.Windows, s.DryRun))
	if err != nil {
		return Screened{}, err
	}
	defer j.close()
	s.Log = j.log
	s.Models = j.routerOf(f.Roles)
	s.Deps = screenKit(f, s.Models, j.log, a.ScreenDir(j.log.Run))
	if o.Asking != nil {
		s.OnApprovalNeeded = func(step journal.ScreenStep) { o.Asking(j.log.Run, step) }
	}
	err = j.log.Append(ctx, journal.ReportSummarized{Subject: s.Goal}, journal.ResearchProgressed{Text: "on the screen as " + j.log.Run})
	if err == nil {
		err = runOn(ctx, s)
	}

	why := interrupted(ctx, err)
	ctx = context.WithoutCancel(ctx)
	_, _, endErr := j.end(ctx, err)
	_, missing := errors.AsType[driver.MissingError](err)
	if _, unreachable := errors.AsType[screen.UnreachableError](err); missing || unreachable {
		return Screened{}, Misuse(err.Error())
	}
	result, readErr := a.screened(ctx, j.log)
	result.Interrupted = why
	if errors.Is(err, screen.ErrWaiting) {
		step, _ := result.Waiting()
		permit := ", or with --permit " + strings.Join(step.Risks, ",")
		if slices.Contains(step.Risks, string(driver.Repeat)) {
			permit = "; an earlier try may have taken effect, so no flag permits it"
		}
		result.Interrupted = fmt.Sprintf("step %d was not done: %s.\nGive the same command with --wait, to be asked%s.", step.N, step.Reason, permit)
	}
	return result, errors.Join(endErr, readErr)
}

func screenKit(f *fleet.Fleet, models llm.Model, log journal.Log, folder string) screen.Deps {
	kit := screen.Deps{Folder: folder}
	if len(f.Roles[llm.Vision]) > 0 {
		kit.Vision = new(vision.New(f, models, log, ""))
	}
	return kit
}

func runOn(ctx context.Context, s *screen.Session) (err error) {
	if s.URL == "" {
		s.Driver, err = x11.Open(s.Display, s.Windows)
	} else {
		origins, _ := chromium.ParseOrigins(append([]string{s.URL}, s.Allow...)...) // checked before
		s.Driver, err = chromium.Open(ctx, chromium.Options{Origins: origins, Size: image.Pt(s.Width, s.Height), Scale: s.Scale,
			Downloads: filepath.Join(s.Folder, "downloads"), Profile: filepath.Join(s.Folder, "profile")})
	}
	if err != nil {
		return err
	}
	defer s.Driver.Close()
	_, err = s.Run(ctx)
	return err
}

const (
	longestGoal    = 8000 // bytes
	mostActions    = 1000
	shortestSecret = 4
)

// checkErrand finds all that is wrong before anything is started or paid for, and reads the secrets.
func checkErrand(f *fleet.Fleet, s *screen.Session) (err error) {
	s.Goal = strings.TrimSpace(text.Sanitize(s.Goal))
	switch {
	case s.Goal == "" || len(s.Goal) > longestGoal:
		return misuse(`give a goal of at most %d bytes, as in: bob screen "Turn on dark mode" --url http://localhost:3000`, longestGoal)
	case s.Actions < 1 || s.Actions > mostActions || s.PerMinute < 1:
		return misuse("--max-actions must be from 1 to %d, and --per-minute at least 1", mostActions)
	case (s.URL == "") == (len(s.Windows) == 0):
		return Misuse("give either --url, for a browser, or --window, for a program on an X11 display")
	case len(f.Roles[llm.Vision]) == 0 && (s.URL == "" || s.VisionOnly):
		return misuse("--window and --by-eye need a model that sees; add one to roles.vision in %s", f.Path)
	case s.URL == "" && len(s.Secrets)+len(s.Uploads)+len(s.Allow) > 0:
		return Misuse("--secret, --upload and --allow are for a browser; on a desktop, bob could not keep a secret out of its screenshots")
	case s.URL == "":
		s.Display, s.Width, s.Height, s.Scale = cmp.Or(s.Display, os.Getenv("DISPLAY")), 0, 0, 0
	case min(s.Width, s.Height) < 200 || !(s.Scale >= 1 && float64(max(s.Width, s.Height))*s.Scale <= 4096):
		return Misuse("each side of --size must be at least 200, --scale at least 1, and the two together at most 4096")
	default:
		if _, err := chromium.ParseOrigins(append([]string{s.URL}, s.Allow...)...); err != nil {
			return Misuse(err.Error())
		} else if _, err := chromium.Find(); err != nil {
			return Misuse(err.Error())
		}
	}
	for i, risk := range s.Permit {
		s.Permit[i] = strings.ToLower(strings.TrimSpace(risk))
		if !slices.Contains(driver.Permittable, driver.Risk(s.Permit[i])) {
			return misuse("--permit takes no %q, but any of pay, delete, send, upload, download, password and blind", risk)
		}
	}
	for i, path := range s.Uploads {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return misuse("--upload %s is no plain file; name one that is there", path)
		} else if s.Uploads[i], err = filepath.Abs(path); err != nil {
			return err
		}
	}
	s.Secrets = map[string]string{}
	for _, name := range s.ScreenTask.Secrets {
		value := os.Getenv(name)
		s.Secrets[name] = value
		if len(strings.TrimSpace(value)) < shortestSecret || strings.ContainsFunc(value, unicode.IsControl) {
			// Not the name, in case it is the secret itself.
			return misuse("each --secret must be the name of an exported variable, which holds one line of at least %d characters", shortestSecret)
		} else if strings.Contains(s.Goal+s.URL, value) {
			return misuse("the goal or the address holds the secret %s; write only its name there", name)
		}
	}
	return nil
}

// Consent gives a person's word on the step that an errand waits with.
func (a *App) Consent(ctx context.Context, id string, step int, yes bool) error {
	log, live, err := a.look(ctx, id)
	if err != nil {
		return err
	} else if !live {
		return misuse("%s is not alive, and a word holds only for the screen that it was asked on; go on with: bob resume %[1]s --wait", id)
	}
	waited, err := screen.Consent(ctx, log, ownTrace, step, yes)
	if err == nil && !waited {
		return misuse("step %d of %s does not wait for a word; `bob log %[2]s` shows which does", step, id)
	}
	return err
}

// Trace is an errand's record, with the screenshots of one step, or else of its end.
type Trace struct {
	Run  string `json:"run"`
	Live bool   `json:"live"`
	screen.Trace
	Step   int    `json:"step"`
	Before []byte `json:"before_png"`
	After  []byte `json:"after_png"`
}

// Trace returns an errand's trace, or with a name that of a run's criterion. Step 0 is the latest.
func (a *App) Trace(ctx context.Context, id, name string, step int) (t Trace, err error) {
	log, live, err := a.look(ctx, id)
	if err != nil {
		return t, err
	}
	t = Trace{Run: id, Live: live, Step: step}
	if t.Trace, err = screen.Read(ctx, log, cmp.Or(name, ownTrace)); err != nil {
		return t, err
	} else if t.Errand.Goal == "" || step < 0 || step > len(t.Steps) {
		return t, misuse("%s has no such trace or step", id)
	}
	if step == 0 && t.Outcome == "" {
		t.Step = len(t.Steps)
	}
	before := ""
	after := t.Shot
	if t.Step > 0 {
		before = t.Steps[t.Step-1].Before
		after = t.Steps[t.Step-1].After
	}
	// The user may have deleted them.
	t.Before, _ = os.ReadFile(filepath.Join(a.ScreenDir(id), before))
	t.After, _ = os.ReadFile(filepath.Join(a.ScreenDir(id), after))
	return t, nil
}
