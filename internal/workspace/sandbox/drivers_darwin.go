package sandbox

import (
	"context"

	"bob/internal/base/proc"
)

const (
	remedy    = "run where /usr/bin/sandbox-exec works, which is outside any other sandbox"
	unbounded = "Memory is not limited, and a process that starts its own session can outlive its command."
)

// Init does nothing: macOS needs no helper process.
func Init() {}

func drivers() []driver {
	return []driver{{
		backend: Seatbelt,
		gaps: []string{
			"Loopback is the host's: commands can reach servers on this machine.",
			"Commands can see whether a hidden file exists, though not its contents.",
			unbounded,
		},
		run: func(ctx context.Context, p plan, cmd proc.Cmd) (proc.Result, error) {
			cmd.Path, cmd.Args, cmd.Dir, cmd.Env = "/usr/bin/sandbox-exec", seatbeltArgs(p), p.Dir, p.Env
			return proc.Run(ctx, cmd)
		},
	}}
}

func unconfined() driver {
	return driver{
		backend: None,
		gaps:    []string{nothingConfined, unbounded},
		run: func(ctx context.Context, p plan, cmd proc.Cmd) (proc.Result, error) {
			cmd.Path, cmd.Args, cmd.Dir, cmd.Env = p.Argv[0], p.Argv[1:], p.Dir, p.Env
			return proc.Run(ctx, cmd)
		},
	}
}

func defaultLimits() limits { return limits{tasks: maxTasks} }
