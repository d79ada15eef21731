package git

import (
	"context"
	"strings"
	"sync"
)

const (
	maxCachedBytes  = 64 << 10
	maxCacheEntries = 512
)

// outputCache caches git's output by command line. It is emptied whenever it is full.
type outputCache struct {
	sync.Mutex
	outputs map[string]string
}

// runCached runs a command whose output depends only on the given objects, which become its last arguments. An
// id always names the same content, so the output for ids is cached.
func (c *Clone) runCached(ctx context.Context, command string, objects ...string) (string, error) {
	args := append(strings.Fields(command), objects...)
	key := strings.Join(args, " ")
	c.cache.Lock()
	output, known := c.cache.outputs[key]
	c.cache.Unlock()
	if known {
		return output, ctx.Err()
	}

	output, err := c.git.run(ctx, "", args...)
	if err != nil || len(output) > maxCachedBytes || !areIDs(objects) {
		return output, err
	}
	c.cache.Lock()
	defer c.cache.Unlock()
	if len(c.cache.outputs)%maxCacheEntries == 0 {
		c.cache.outputs = map[string]string{}
	}
	c.cache.outputs[key] = output
	return output, nil
}

// areIDs reports whether all the objects are named by full ids. Any other name, such as a branch, can move.
func areIDs(objects []string) bool {
	for _, name := range objects {
		if id, _, _ := strings.Cut(name, "^"); len(id) < 40 || strings.Trim(id, "0123456789abcdef") != "" {
			return false
		}
	}
	return true
}
