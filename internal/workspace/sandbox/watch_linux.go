package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"bob/internal/base/proc"
)

const sampleEvery = 200 * time.Millisecond

// overLimit says which limit a command passed.
type overLimit string

func (e overLimit) Error() string { return string(e) }

// runWatched runs cmd, and kills all under it if together they pass a limit.
// Resource limits cannot do this: root is exempt from the one on processes, and
// those on memory count address space, of which runtimes reserve terabytes.
func runWatched(ctx context.Context, cmd proc.Cmd, l limits) (proc.Result, error) {
	watched, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	started := cmd.Started
	cmd.Started = func(pid int) {
		go func() { stop(l.watch(watched, pid)) }()
		if started != nil {
			started(pid)
		}
	}
	// Killed from below, the top process exits last: when it has, all are gone.
	if cmd.Stop == nil {
		cmd.Stop = killDescendants
	}
	result, err := proc.Run(watched, cmd)
	if over, ok := errors.AsType[overLimit](context.Cause(watched)); ok && ctx.Err() == nil {
		result.Exit = 128 + int(syscall.SIGKILL)
		result.Output += fmt.Sprintf("\n[killed: %s]\n", over)
		return result, nil
	}
	return result, err
}

// watch returns when the processes under root pass a limit, or ctx ends.
func (l limits) watch(ctx context.Context, root int) error {
	tick := time.NewTicker(sampleEvery)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-tick.C:
		}
		tasks := 0
		memory := int64(0)
		for _, p := range recentCensus().descendants(root) {
			tasks += p.threads
			memory += memoryOf(p.pid)
		}
		if tasks > l.tasks {
			return overLimit(fmt.Sprintf("more than %d processes and threads", l.tasks))
		}
		if memory > l.memory {
			return overLimit(fmt.Sprintf("more than %d MiB of memory", l.memory>>20))
		}
	}
}

func killDescendants(root int) {
	for _, p := range takeCensus().descendants(root) {
		_ = syscall.Kill(p.pid, syscall.SIGKILL) // it may have ended
	}
}

type process struct{ pid, threads int }

// census lists the processes on the machine by their parent.
type census map[int][]process

func takeCensus() census {
	c := census{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The fields of proc_pid_stat(5) that follow the name, which may hold anything.
		const parentField, threadsField = 1, 17
		stat := readFirst("/proc/" + entry.Name() + "/stat")
		if fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:]); len(fields) > threadsField {
			parent, _ := strconv.Atoi(fields[parentField])
			threads, _ := strconv.Atoi(fields[threadsField])
			c[parent] = append(c[parent], process{pid, threads})
		}
	}
	return c
}

var latest struct {
	sync.Mutex
	census census
	taken  time.Time
}

// recentCensus lets many boxes share one reading of /proc.
func recentCensus() census {
	latest.Lock()
	defer latest.Unlock()
	if time.Since(latest.taken) > sampleEvery/2 {
		latest.census = takeCensus()
		latest.taken = time.Now()
	}
	return latest.census
}

func (c census) descendants(root int) []process {
	found := []process{{pid: root}}
	seen := map[int]bool{root: true} // reused ids can make a census circular
	for i := 0; i < len(found); i++ {
		for _, child := range c[found[i].pid] {
			if !seen[child.pid] {
				seen[child.pid] = true
				found = append(found, child)
			}
		}
	}
	return found[1:]
}

// memoryOf counts the bytes that the kernel cannot take back from a process.
func memoryOf(pid int) (bytes int64) {
	for line := range strings.Lines(readFirst(fmt.Sprintf("/proc/%d/status", pid))) {
		if f := strings.Fields(line); len(f) == 3 && (f[0] == "RssAnon:" || f[0] == "RssShmem:" || f[0] == "VmSwap:") {
			kib, _ := strconv.ParseInt(f[1], 10, 64)
			bytes += kib << 10
		}
	}
	return bytes
}
