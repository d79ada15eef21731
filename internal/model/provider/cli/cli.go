// Package cli reaches a model through its vendor's program, on the user's
// subscription. The program is used only as a model: its own tools are off, and
// it sees nothing of bob's environment or of the repository.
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

// program is what differs between vendors.
type program struct {
	name, npm string
	login     []string // the variables that hold or locate its login
	streams   bool     // it prints a reply as it comes
	overhead  int      // bounds the tokens that it adds to a prompt

	// invoke may refer to its files as being in dir.
	invoke func(m *fleet.Model, p prompt, dir string) invocation
	// read takes one line of output, and reports whether it brought data.
	read func(o *outcome, event gjson.Result) bool
	// conclude, if set, adds what the program does not print.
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

// inherited is all that a program gets of bob's environment, beside its login.
// An API key would turn the subscription into metered billing without a word,
// and a base URL would send the login elsewhere.
var inherited = []string{
	"HOME", "PATH", "USER", "LOGNAME", "LANG", "TZ", "TMPDIR",
	"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME",
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS",
}

const (
	deadline = time.Hour
	// quietStalls is the time given to a program that prints a reply only when
	// it is whole, in multiples of the stall limit.
	quietStalls = 5
)

// Overhead bounds the tokens that a kind adds to a prompt. It is 0 for HTTP kinds.
func Overhead(kind fleet.Kind) int {
	p, ok := programs[kind]
	if !ok {
		return 0
	}
	return p.overhead + len(transcriptNote)
}

type model struct {
	*fleet.Model
	program program
	command string
	silence time.Duration
}

// New returns the model behind a CLI kind. It takes only text, without tools.
func New(m *fleet.Model, stall time.Duration) (llm.Model, error) {
	p, ok := programs[m.Provider.Kind]
	if !ok {
		return nil, fmt.Errorf("unknown kind of provider %q", m.Provider.Kind)
	}
	if !p.streams {
		stall *= quietStalls
	}
	command := cmp.Or(m.Provider.Command, p.name)
	var err error
	if strings.Contains(command, "/") {
		command, err = filepath.Abs(command) // it will run in another folder
	}
	return model{m, p, command, stall}, err
}

func (m model) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	if len(req.Images()) > 0 {
		return llm.Reply{}, &llm.Failure{Class: llm.Refused, Unbilled: true, Message: fmt.Sprintf("the kind %s cannot be shown an image", m.Provider.Kind),
			Hint: "give the vision role a model of an HTTP kind"}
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
	out := watch(m.program.read, m.silence, stop)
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
		stop(errors.New("it was still running after " + deadline.String()))
	}
	if m.program.conclude != nil && result.OK() {
		m.program.conclude(&out.outcome)
	}
	return m.judge(&out.outcome, result, context.Cause(running))
}

// prepare writes the program's files beside an empty working folder.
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
		Env:     slices.Concat(proc.Environ(inherited...), proc.Environ(m.program.login...), in.env),
		Stdin:   strings.NewReader(in.stdin),
		Timeout: deadline,
	}, err
}
