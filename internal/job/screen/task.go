package screen

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/config/fleet"
	"bob/internal/evidence/screen/driver"
	"bob/internal/evidence/screen/driver/chromium"
	"bob/internal/record/journal"
)

const (
	maxGoalBytes   = 8000
	maxActions     = 1000
	minSecretBytes = 4
)

// normalize refuses a task that is wrong before anything is started or paid for, and puts its fields in canonical form.
func normalize(f *fleet.Fleet, task *journal.ScreenTask) error {
	task.Goal = strings.TrimSpace(text.Sanitize(task.Goal))
	desktop := task.URL == ""
	switch {
	case task.Goal == "" || len(task.Goal) > maxGoalBytes:
		return usage.Errorf(`give a goal of at most %d bytes, as in: bob screen "Turn on dark mode" --url http://localhost:3000`, maxGoalBytes)
	case task.Actions < 1 || task.Actions > maxActions || task.PerMinute < 1:
		return usage.Errorf("--max-actions must be from 1 to %d, and --per-minute at least 1", maxActions)
	case desktop == (len(task.Windows) == 0):
		return usage.Error("give either --url, for a browser, or --window, for a program on an X11 display")
	case len(f.Roles[llm.Vision]) == 0 && (desktop || task.VisionOnly):
		return usage.Errorf("--window and --by-eye need a model that sees; add one to roles.vision in %s", f.Path)
	case desktop && len(task.Secrets)+len(task.Uploads)+len(task.Allow) > 0:
		return usage.Error("--secret, --upload and --allow are for a browser; on a desktop, bob could not keep a secret out of its screenshots")
	}
	if desktop {
		task.Display = cmp.Or(task.Display, os.Getenv("DISPLAY"))
		task.Width = 0
		task.Height = 0
		task.Scale = 0
	} else if err := checkBrowser(*task); err != nil {
		return err
	}
	for i, risk := range task.Permit {
		task.Permit[i] = strings.ToLower(strings.TrimSpace(risk))
		if !slices.Contains(driver.Permittable, driver.Risk(task.Permit[i])) {
			return usage.Errorf("--permit takes no %q, but any of pay, delete, send, upload, download, password and blind", risk)
		}
	}
	for i, path := range task.Uploads {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return usage.Errorf("--upload %s is no plain file; name one that is there", path)
		}
		abs, err := filepath.Abs(path)
		if err != nil {
			return err
		}
		task.Uploads[i] = abs
	}
	return nil
}

// checkBrowser checks the window's size and the allowed origins, and that Chromium is installed.
func checkBrowser(task journal.ScreenTask) error {
	// The comparisons are written so that a scale of NaN fails them.
	scaleFits := task.Scale >= 1 && float64(max(task.Width, task.Height))*task.Scale <= 4096
	if min(task.Width, task.Height) < 200 || !scaleFits {
		return usage.Error("each side of --size must be at least 200, --scale at least 1, and the two together at most 4096")
	}
	if _, err := chromium.ParseOrigins(append([]string{task.URL}, task.Allow...)...); err != nil {
		return usage.Error(err.Error())
	}
	if _, err := chromium.Find(); err != nil {
		return usage.Error(err.Error())
	}
	return nil
}

// readSecrets returns the value of each variable that the task names as a secret.
func readSecrets(task journal.ScreenTask) (map[string]string, error) {
	secrets := map[string]string{}
	for _, name := range task.Secrets {
		value := os.Getenv(name)
		if len(strings.TrimSpace(value)) < minSecretBytes || strings.ContainsFunc(value, unicode.IsControl) {
			// The message leaves out the name, in case the user gave the secret itself.
			return nil, usage.Errorf("each --secret must be the name of an exported variable, "+
				"which holds one line of at least %d characters", minSecretBytes)
		}
		if strings.Contains(task.Goal+task.URL, value) {
			return nil, usage.Errorf("the goal or the address holds the secret %s; write only its name there", name)
		}
		secrets[name] = value
	}
	return secrets, nil
}
