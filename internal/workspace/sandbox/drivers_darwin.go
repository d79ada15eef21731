package sandbox

import (
	"context"

	"bob/internal/base/proc"
)

const (
	installHint = "run where /usr/bin/sandbox-exec works, which is outside any other sandbox"
	noLimitsGap = "Memory is not limited, and a process that starts its own session can outlive its command."
)

// Init does nothing: macOS needs no helper process.
func Init() {}

// drivers returns the one driver that macOS has.
func drivers() []driver {
	return []driver{{
		backend: Seatbelt,
		gaps: []string{
			"Loopback is the host's: commands can reach servers on this machine.",
			"Commands can see whether a hidden file exists, though not its contents.",
			noLimitsGap,
		},
		run: func(ctx context.Context, p plan, cmd proc.Cmd) (proc.Result, error) {
			cmd.Path = "/usr/bin/sandbox-exec"
			cmd.Args = seatbeltArgs(p)
			cmd.Dir = p.Dir
			cmd.Env = p.Env
			return proc.Run(ctx, cmd)
		},
	}}
}

func unconfined() driver {
	return driver{
		backend: None,
		gaps:    []string{unconfinedGap, noLimitsGap},
		run: func(ctx context.Context, p plan, cmd proc.Cmd) (proc.Result, error) {
			cmd.Path = p.Argv[0]
			cmd.Args = p.Argv[1:]
			cmd.Dir = p.Dir
			cmd.Env = p.Env
			return proc.Run(ctx, cmd)
		},
	}
}

func defaultLimits() limits { return limits{tasks: maxTasks} }
