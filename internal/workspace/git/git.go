// Package git is all of bob's git. It runs outside the sandbox, so it reads no
// setting, hook or attribute that a user or a worker could have written. In the
// user's repository it moves only branches under bob/.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"bob/internal/base/proc"
	"bob/internal/base/text"
)

const (
	gitTimeout = 30 * time.Minute
	mostOutput = 256 << 20
)

// git runs commands with the same options and environment.
type git struct {
	dir     string
	options []string
	env     []string
}

// isolated returns a git on one git directory, deaf to everyone's settings.
func isolated(gitDir string) git {
	g := git{dir: gitDir, options: []string{"--git-dir=" + gitDir, "--literal-pathspecs"}}
	for _, setting := range []string{
		"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "core.quotePath=false",
		"core.fsync=committed", "core.fsyncMethod=batch", // objects are durable before an event names them
		"gc.auto=0", "maintenance.auto=false", "protocol.file.allow=always", "fetch.writeCommitGraph=false",
		"user.name=bob", "user.email=bob@bob.invalid",
	} {
		g.options = append(g.options, "-c", setting)
	}
	g.env = append(proc.Environ("PATH", "TMPDIR"), "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_ATTR_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1")
	return g
}

func (g git) with(env ...string) git {
	g.env = slices.Concat(g.env, env)
	return g
}

// exitError is a git command that ran and failed.
type exitError struct {
	command string
	proc.Result
}

func (e *exitError) Error() string {
	if e.TimedOut {
		return fmt.Sprintf("git %s took longer than %s", e.command, gitTimeout)
	}
	return fmt.Sprintf("git %s: %s", e.command, text.Line(e.Output, 600))
}

// saidNo reports whether git answered a question with exit code 1.
func saidNo(err error) bool {
	e, ok := errors.AsType[*exitError](err)
	return ok && e.Exit == 1
}

// feed runs a command on some input, and returns all of its output.
func (g git) feed(ctx context.Context, input string, args ...string) (string, error) {
	var out capped
	result, err := proc.Run(ctx, proc.Cmd{Path: "git", Args: slices.Concat(g.options, args), Dir: g.dir, Env: g.env,
		Stdin: strings.NewReader(input), Stdout: &out, Timeout: gitTimeout})
	switch {
	case err != nil:
		return "", err
	case out.over:
		return "", fmt.Errorf("git %s: more than %d MiB of output", args[0], mostOutput>>20)
	case !result.OK():
		return out.kept.String(), &exitError{args[0], result}
	}
	return out.kept.String(), nil
}

func (g git) do(ctx context.Context, args ...string) error {
	_, err := g.feed(ctx, "", args...)
	return err
}

func (g git) line(ctx context.Context, args ...string) (string, error) {
	out, err := g.feed(ctx, "", args...)
	return strings.TrimSuffix(out, "\n"), err
}

// list runs a command that was given -z.
func (g git) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.feed(ctx, "", args...)
	return splitZ(out), err
}

func splitZ(s string) []string { return strings.FieldsFunc(s, func(r rune) bool { return r == 0 }) }

func joinZ(items []string) string { return strings.Join(items, "\x00") + "\x00" }

// resolve returns the object that a name stands for, or "" if there is none.
func (g git) resolve(ctx context.Context, name string) (string, error) {
	id, err := g.line(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name)
	if saidNo(err) {
		return "", nil
	}
	return id, err
}

type capped struct {
	kept bytes.Buffer
	over bool
}

func (c *capped) Write(p []byte) (int, error) {
	c.over = c.over || c.kept.Len()+len(p) > mostOutput
	if c.over {
		return len(p), nil
	}
	return c.kept.Write(p)
}
