package turns

import "bob/internal/base/llm"

// mostTokens is beyond any real count, and keeps sums from overflowing.
const mostTokens = 1 << 32

// ValidUsage returns u, or nil if it cannot be a real count. A call with unknown
// usage is charged at its worst case, which a count of zero would escape.
func ValidUsage(u llm.Usage) *llm.Usage {
	if min(u.Input, u.Cached, u.CacheWrite, u.Output) < 0 || max(u.Input, u.Cached, u.CacheWrite, u.Output) > mostTokens || u.Prompt() == 0 {
		return nil
	}
	return &u
}

// UsageWithCache is [Counted] for a prompt count that includes the cache's share.
// A share larger than the whole shows that this server counts them apart.
func UsageWithCache(prompt, cached, written, output int64) *llm.Usage {
	if cached+written <= prompt {
		prompt -= cached + written
	}
	return ValidUsage(llm.Usage{Input: prompt, Cached: cached, CacheWrite: written, Output: output})
}
