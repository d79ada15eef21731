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

const sampleInterval = 200 * time.Millisecond

// limitError says which limit a command exceeded.
type limitError string

func (e limitError) Error() string { return string(e) }

// runWatched runs cmd, and kills all of its processes if together they exceed a limit. The kernel's resource
// limits cannot do this: root is exempt from the one on processes, and those on memory count address space,
// of which runtimes reserve terabytes.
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
	// Kill only the descendants, so that the top process exits last. Its exit then proves that they are all
	// gone.
	if cmd.Stop == nil {
		cmd.Stop = killDescendants
	}
	result, err := proc.Run(watched, cmd)
	if over, ok := errors.AsType[limitError](context.Cause(watched)); ok && ctx.Err() == nil {
		result.Exit = 128 + int(syscall.SIGKILL)
		result.Output += fmt.Sprintf("\n[killed: %s]\n", over)
		return result, nil
	}
	return result, err
}

// watch returns an error as soon as the processes under root exceed a limit, or nil when ctx ends.
func (l limits) watch(ctx context.Context, root int) error {
	tick := time.NewTicker(sampleInterval)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-tick.C:
		}
		tasks := 0
		memory := int64(0)
		for _, p := range recentProcessTree().descendants(root) {
			tasks += p.threads
			memory += memoryOf(p.pid)
		}
		if tasks > l.tasks {
			return limitError(fmt.Sprintf("more than %d processes and threads", l.tasks))
		}
		if memory > l.memory {
			return limitError(fmt.Sprintf("more than %d MiB of memory", l.memory>>20))
		}
	}
}

func killDescendants(root int) {
	for _, p := range readProcessTree().descendants(root) {
		_ = syscall.Kill(p.pid, syscall.SIGKILL) // The process may have ended already.
	}
}

type process struct{ pid, threads int }

// processTree maps the id of each process on the machine to its children.
type processTree map[int][]process

func readProcessTree() processTree {
	tree := processTree{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// These index the fields of proc_pid_stat(5) after the process's name, which may itself contain
		// spaces and parentheses.
		const parentField, threadsField = 1, 17
		stat := readFirst("/proc/" + entry.Name() + "/stat")
		fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
		if len(fields) > threadsField {
			parent, _ := strconv.Atoi(fields[parentField])
			threads, _ := strconv.Atoi(fields[threadsField])
			tree[parent] = append(tree[parent], process{pid, threads})
		}
	}
	return tree
}

var processTreeCache struct {
	sync.Mutex
	tree  processTree
	taken time.Time
}

// recentProcessTree returns a recent process tree, so that many boxes can share one reading of /proc.
func recentProcessTree() processTree {
	processTreeCache.Lock()
	defer processTreeCache.Unlock()
	if time.Since(processTreeCache.taken) > sampleInterval/2 {
		processTreeCache.tree = readProcessTree()
		processTreeCache.taken = time.Now()
	}
	return processTreeCache.tree
}

func (tree processTree) descendants(root int) []process {
	found := []process{{pid: root}}
	// An id that was reused while /proc was being read can make the tree circular.
	seen := map[int]bool{root: true}
	for i := 0; i < len(found); i++ {
		for _, child := range tree[found[i].pid] {
			if !seen[child.pid] {
				seen[child.pid] = true
				found = append(found, child)
			}
		}
	}
	return found[1:]
}

// memoryOf returns the bytes of a process's memory that the kernel cannot reclaim.
func memoryOf(pid int) (bytes int64) {
	for line := range strings.Lines(readFirst(fmt.Sprintf("/proc/%d/status", pid))) {
		if f := strings.Fields(line); len(f) == 3 && (f[0] == "RssAnon:" || f[0] == "RssShmem:" || f[0] == "VmSwap:") {
			kib, _ := strconv.ParseInt(f[1], 10, 64)
			bytes += kib << 10
		}
	}
	return bytes
}
