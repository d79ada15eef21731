// Package cli reaches a model through its vendor's program, on the user's subscription. The program is used
// only as a model: its own tools are off, and it sees nothing of bob's environment or of the repository.
// Start reading at [New], and then at one vendor's file, such as claude.go.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"bob/internal/base/llm"
	"bob/internal/base/proc"
	"bob/internal/config/fleet"
)

// program describes one vendor's program.
type program struct {
	name, npm string
	// loginEnv names the environment variables that hold or locate the program's login.
	loginEnv []string
	// streams is set if the program prints a reply as it arrives.
	streams bool
	// overhead is an upper bound on the tokens that the program adds to a prompt.
	overhead int

	// invoke returns how to run the program. The invocation's files are written to dir.
	invoke func(m *fleet.Model, p prompt, dir string) invocation
	// read handles one line of output, and reports whether it held content from the model.
	read func(o *outcome, event gjson.Result) bool
	// conclude, if set, runs after a successful exit, and adds what the program does not print.
	conclude func(o *outcome)
}

// invocation is one run of a program.
type invocation struct {
	args, env []string
	files     map[string]string
	stdin     string
}

var programs = map[fleet.Kind]program{
	fleet.ClaudeCLI:   claude,
	fleet.CodexCLI:    codex,
	fleet.KimiCLI:     kimi,
	fleet.OpenCodeCLI: opencode,
}

// inheritedEnv lists the only variables that a program gets from bob's environment, besides its login. An API
// key would silently turn the subscription into metered billing, and a base URL would send the login
// elsewhere.
var inheritedEnv = []string{
	"HOME", "PATH", "USER", "LOGNAME", "LANG", "TZ", "TMPDIR",
	"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME",
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS",
}

const (
	timeout = time.Hour
	// bufferedStallFactor multiplies the stall timeout for a program that prints a reply only once it is
	// complete.
	bufferedStallFactor = 5
)

// Overhead returns an upper bound on the tokens that a kind adds to a prompt. It is 0 for HTTP kinds.
func Overhead(kind fleet.Kind) int {
	p, ok := programs[kind]
	if !ok {
		return 0
	}
	return p.overhead + len(transcriptNote)
}

type model struct {
	*fleet.Model
	program      program
	command      string
	stallTimeout time.Duration
}

// New returns the model behind a CLI kind. It accepts only text, without tools.
func New(m *fleet.Model, stallTimeout time.Duration) (llm.Model, error) {
	p, ok := programs[m.Provider.Kind]
	if !ok {
		return nil, fmt.Errorf("unknown kind of provider %q", m.Provider.Kind)
	}
	if !p.streams {
		stallTimeout *= bufferedStallFactor
	}
	command := cmp.Or(m.Provider.Command, p.name)
	var err error
	if strings.Contains(command, "/") {
		// The program runs in another folder, where a relative path would be wrong.
		command, err = filepath.Abs(command)
	}
	return model{m, p, command, stallTimeout}, err
}

func (m model) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	if len(req.Images()) > 0 {
		return llm.Reply{}, &llm.Failure{
			Class:    llm.Refused,
			Message:  fmt.Sprintf("the kind %s cannot be shown an image", m.Provider.Kind),
			Hint:     "give the vision role a model of an HTTP kind",
			Unbilled: true,
		}
	}
	dir, err := os.MkdirTemp("", "bob-cli-")
	if err != nil {
		return llm.Reply{}, err
	}
	defer os.RemoveAll(dir)
	cmd, err := m.prepare(req, dir)
	if err != nil {
		return llm.Reply{}, err
	}

	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	out := newOutput(m.program.read, m.stallTimeout, stop)
	cmd.Stdout = out
	result, err := proc.Run(running, cmd)
	out.close()

	if ctx.Err() != nil {
		return llm.Reply{}, ctx.Err()
	}
	if err != nil && running.Err() == nil {
		return llm.Reply{}, m.startFailure(err)
	}
	if result.TimedOut {
		stop(errors.New("it was still running after " + timeout.String()))
	}
	if m.program.conclude != nil && result.OK() {
		m.program.conclude(&out.outcome)
	}
	return m.toReply(&out.outcome, result, context.Cause(running))
}

// prepare writes the program's files to dir, and returns a command that runs in an empty folder beside them.
func (m model) prepare(req llm.Request, dir string) (proc.Cmd, error) {
	in := m.program.invoke(m.Model, render(req.Messages), dir)
	work := filepath.Join(dir, "empty")
	err := os.Mkdir(work, 0o700)
	for name, text := range in.files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return proc.Cmd{
		Path:    m.command,
		Args:    in.args,
		Dir:     work,
		Env:     slices.Concat(proc.Environ(inheritedEnv...), proc.Environ(m.program.loginEnv...), in.env),
		Stdin:   strings.NewReader(in.stdin),
		Timeout: timeout,
	}, err
}
