package fetch

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"bob/internal/base/text"
)

const maxCrawlDelay = 10 * time.Second

// robots holds the rules of a robots.txt that apply to bob, as RFC 9309 defines them.
type robots struct {
	rules []robotsRule
	delay time.Duration
}

type robotsRule struct {
	pattern string
	allow   bool
}

var productToken = regexp.MustCompile(`^(\*|[\w-]+)`)

// parseRobots merges the groups that name bob or, if there are none, the groups for all agents. It skips lines
// that it cannot parse.
func parseRobots(content string) robots {
	groups := map[string]*robots{}
	var current map[string]*robots
	inAgentLines := false
	for line := range strings.Lines(text.LF(content)) {
		line, _, _ = strings.Cut(line, "#")
		key, value, _ := strings.Cut(line, ":")
		key = strings.ToLower(strings.TrimSpace(key))
		value = strings.TrimSpace(value)
		switch key {
		case "user-agent":
			if !inAgentLines {
				current = map[string]*robots{}
				inAgentLines = true
			}
			if name := strings.ToLower(productToken.FindString(value)); name == userAgent || name == "*" {
				if groups[name] == nil {
					groups[name] = &robots{}
				}
				current[name] = groups[name]
			}
		case "allow", "disallow", "crawl-delay":
			inAgentLines = false
			for _, group := range current {
				group.add(key, value)
			}
		}
	}
	return *cmp.Or(groups[userAgent], groups["*"], &robots{})
}

func (r *robots) add(key, value string) {
	if key != "crawl-delay" && value != "" {
		r.rules = append(r.rules, robotsRule{normalizeEscapes(value), key == "allow"})
	} else if seconds, _ := strconv.ParseFloat(value, 64); seconds > 0 {
		r.delay = time.Duration(min(seconds, maxCrawlDelay.Seconds()) * float64(time.Second))
	}
}

// wildcardEscaper escapes * and $ in a path, because a pattern must escape them to match them literally.
var wildcardEscaper = strings.NewReplacer("*", "%2A", "$", "%24")

// allows reports whether a canonical path and query may be fetched. The longest matching rule decides, and
// Allow wins a tie.
func (r robots) allows(path string) bool {
	path = wildcardEscaper.Replace(path)
	best := robotsRule{allow: true}
	for _, rule := range r.rules {
		longer := len(rule.pattern) - len(best.pattern)
		if (longer > 0 || longer == 0 && rule.allow) && rule.matches(path) {
			best = rule
		}
	}
	return best.allow
}

func (r robotsRule) matches(path string) bool {
	pattern, whole := strings.CutSuffix(r.pattern, "$")
	pieces := strings.Split(strings.ReplaceAll(pattern, "$", "%24"), "*")
	rest, ok := strings.CutPrefix(path, pieces[0])
	for i := 1; ok && i < len(pieces); i++ {
		if whole && i == len(pieces)-1 {
			return strings.HasSuffix(rest, pieces[i])
		}
		_, rest, ok = strings.Cut(rest, pieces[i])
	}
	return ok && (!whole || rest == "")
}
