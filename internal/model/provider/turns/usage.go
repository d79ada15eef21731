package turns

import "bob/internal/base/llm"

// maxTokens is above any real count, and keeps sums from overflowing.
const maxTokens = 1 << 32

// ValidUsage returns u, or nil if it cannot be a real count. A call with unknown
// usage is charged at its worst case, which a count of zero would escape.
func ValidUsage(u llm.Usage) *llm.Usage {
	lowest := min(u.Input, u.Cached, u.CacheWrite, u.Output)
	highest := max(u.Input, u.Cached, u.CacheWrite, u.Output)
	if lowest < 0 || highest > maxTokens || u.Prompt() == 0 {
		return nil
	}
	return &u
}

// UsageWithCache is [ValidUsage] for a prompt count that includes the cached tokens. If there are more cached
// tokens than prompt tokens, this server evidently counts them separately.
func UsageWithCache(prompt, cached, written, output int64) *llm.Usage {
	if cached+written <= prompt {
		prompt -= cached + written
	}
	return ValidUsage(llm.Usage{Input: prompt, Cached: cached, CacheWrite: written, Output: output})
}
