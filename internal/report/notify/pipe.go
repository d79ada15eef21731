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

// usualVariables are enough to find programs and reach the desktop.
var usualVariables = []string{"PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "TMPDIR",
	"DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"}

// pipe gives a message to the user's command. A failure is not tried again, as the command may have acted.
func pipe(ctx context.Context, t fleet.NotifyTarget, dir string, m Message) *failure {
	input, err := json.Marshal(m)
	var result proc.Result
	if err == nil {
		result, err = proc.Run(ctx, proc.Cmd{Path: "/bin/sh", Args: []string{"-c", t.Command}, Dir: dir, Timeout: sendWithin,
			Env: proc.Environ(slices.Concat(usualVariables, t.Env)...), Stdin: bytes.NewReader(append(input, '\n'))})
	}
	switch {
	case err == nil && result.OK():
		return nil
	case result.TimedOut || ctx.Err() != nil:
		return &failure{text: "it did not end in time, and was killed"}
	case err != nil:
		return &failure{text: err.Error()}
	}
	output := strings.TrimSpace(result.Output)
	for _, name := range t.Env {
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			output = strings.ReplaceAll(output, value, "$"+name)
		}
	}
	last := output[strings.LastIndex(output, "\n")+1:]
	return &failure{text: strings.TrimSuffix(fmt.Sprintf("it exited %d: %s", result.Exit, text.Line(last, 200)), ": ")}
}
