package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"bob/internal/base/proc"
	"bob/internal/base/text"
	"bob/internal/config/fleet"
)

// defaultEnv names the variables that every command gets. They are enough to find programs and to reach the desktop.
var defaultEnv = []string{
	"PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "TMPDIR",
	"DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR",
}

// sendToCommand runs the user's command in dir, with the message as JSON on its standard input.
// No failure is temporary, because a command that failed may still have acted.
func sendToCommand(ctx context.Context, t fleet.NotifyTarget, dir string, m Message) *sendError {
	input, err := json.Marshal(m)
	if err != nil {
		return &sendError{text: err.Error()}
	}
	result, err := proc.Run(ctx, proc.Cmd{
		Path:    "/bin/sh",
		Args:    []string{"-c", t.Command},
		Dir:     dir,
		Timeout: sendTimeout,
		Env:     proc.Environ(slices.Concat(defaultEnv, t.Env)...),
		Stdin:   bytes.NewReader(append(input, '\n')),
	})
	switch {
	case err == nil && result.OK():
		return nil
	case result.TimedOut || ctx.Err() != nil:
		return &sendError{text: "it did not finish in time, and was killed"}
	case err != nil:
		return &sendError{text: err.Error()}
	}
	output := redactEnv(strings.TrimSpace(result.Output), t.Env)
	lastLine := output[strings.LastIndex(output, "\n")+1:]
	return &sendError{text: strings.TrimSuffix(fmt.Sprintf("it exited %d: %s", result.Exit, text.Line(lastLine, 200)), ": ")}
}

// redactEnv replaces the values of the named variables with their names, because they may be secrets.
func redactEnv(output string, names []string) string {
	for _, name := range names {
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			output = strings.ReplaceAll(output, value, "$"+name)
		}
	}
	return output
}
