// Package git runs git for bob.
//
// Each run has a [Clone], a private bare repository in which all of its commits are made. A [Worktree] is a
// folder of files checked out from the clone. The user's own repository is a [UserRepo], and a [Remote] is
// the repository that the machines of a run share. Start reading at [Open] and [Clone.Publish].
//
// Two rules protect the user. Git runs outside the sandbox, so it must not obey a setting, hook or attribute
// that a worker could have written, any of which can run a program: see isolated and noAttributes. And in the
// user's repository bob moves only branches under bob/, never their own branches, index, files or stash.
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
	gitTimeout     = 30 * time.Minute
	maxOutputBytes = 256 << 20
)

// runner runs git commands in one folder, with the same options and environment.
type runner struct {
	dir     string
	options []string
	env     []string
}

// isolated returns a runner for one git directory. It ignores the system's and the user's settings, and runs
// no hook.
func isolated(gitDir string) runner {
	g := runner{dir: gitDir, options: []string{"--git-dir=" + gitDir, "--literal-pathspecs"}}
	for _, setting := range []string{
		"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "core.quotePath=false", "core.safecrlf=false",
		// Objects must be on disk before an event in the journal names them.
		"core.fsync=committed", "core.fsyncMethod=batch",
		"gc.auto=0", "maintenance.auto=false", "protocol.file.allow=always", "fetch.writeCommitGraph=false",
		"user.name=bob", "user.email=bob@bob.invalid",
	} {
		g.options = append(g.options, "-c", setting)
	}
	g.env = append(proc.Environ("PATH", "TMPDIR"), "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_ATTR_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1", "GIT_NO_LAZY_FETCH=1")
	return g
}

// In a partial clone, git downloads any object that it lacks, which would change the user's repository. Git before 2.39.4
// does not know GIT_NO_LAZY_FETCH, so these settings also deny it the means.
const (
	noProtocol       = "GIT_ALLOW_PROTOCOL=none"
	onlyFileProtocol = "GIT_ALLOW_PROTOCOL=file"
)

func (g runner) withEnv(env ...string) runner {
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

// isExitOne reports whether git exited with 1, which is how its queries say "no" or "not found".
func isExitOne(err error) bool {
	e, ok := errors.AsType[*exitError](err)
	return ok && e.Exit == 1
}

// run runs a command with the given standard input, and returns all of its output.
func (g runner) run(ctx context.Context, input string, args ...string) (string, error) {
	var out limitedBuffer
	result, err := proc.Run(ctx, proc.Cmd{Path: "git", Args: slices.Concat(g.options, args), Dir: g.dir, Env: g.env,
		Stdin: strings.NewReader(input), Stdout: &out, Timeout: gitTimeout})
	switch {
	case err != nil:
		return "", err
	case out.overflowed:
		return "", fmt.Errorf("git %s: more than %d MiB of output", args[0], maxOutputBytes>>20)
	case !result.OK():
		return out.buffer.String(), &exitError{args[0], result}
	}
	return out.buffer.String(), nil
}

func (g runner) exec(ctx context.Context, args ...string) error {
	_, err := g.run(ctx, "", args...)
	return err
}

// line runs a command, and returns its output without the final newline.
func (g runner) line(ctx context.Context, args ...string) (string, error) {
	out, err := g.run(ctx, "", args...)
	return strings.TrimSuffix(out, "\n"), err
}

// list runs a command that was given -z, and returns the items of its output.
func (g runner) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.run(ctx, "", args...)
	return splitZ(out), err
}

func splitZ(s string) []string { return strings.FieldsFunc(s, func(r rune) bool { return r == 0 }) }

func joinZ(items []string) string { return strings.Join(items, "\x00") + "\x00" }

// resolve returns the id of the object that a name refers to, or "" if there is none.
func (g runner) resolve(ctx context.Context, name string) (string, error) {
	id, err := g.line(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name)
	if isExitOne(err) {
		return "", nil
	}
	return id, err
}

// limitedBuffer is a buffer that drops everything once its size would exceed maxOutputBytes.
type limitedBuffer struct {
	buffer     bytes.Buffer
	overflowed bool
}

func (c *limitedBuffer) Write(p []byte) (int, error) {
	c.overflowed = c.overflowed || c.buffer.Len()+len(p) > maxOutputBytes
	if c.overflowed {
		return len(p), nil
	}
	return c.buffer.Write(p)
}
