package fetch

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"bob/internal/base/text"
)

const longestDelay = 10 * time.Second

// robots is what a robots.txt asks of bob, by RFC 9309.
type robots struct {
	rules []rule
	delay time.Duration
}

type rule struct {
	pattern string
	allow   bool
}

var product = regexp.MustCompile(`^(\*|[\w-]+)`)

// readRobots merges the groups that name bob, or else those for all. It passes over lines that it cannot read.
func readRobots(content string) robots {
	groups := map[string]*robots{}
	var current map[string]*robots
	naming := false
	for line := range strings.Lines(text.LF(strings.TrimPrefix(content, "\uFEFF"))) {
		line, _, _ = strings.Cut(line, "#")
		key, value, _ := strings.Cut(line, ":")
		key = strings.ToLower(strings.TrimSpace(key))
		value = strings.TrimSpace(value)
		switch key {
		case "user-agent":
			if !naming {
				current = map[string]*robots{}
				naming = true
			}
			if name := strings.ToLower(product.FindString(value)); name == agent || name == "*" {
				if groups[name] == nil {
					groups[name] = &robots{}
				}
				current[name] = groups[name]
			}
		case "allow", "disallow", "crawl-delay":
			naming = false
			for _, group := range current {
				group.add(key, value)
			}
		}
	}
	return *cmp.Or(groups[agent], groups["*"], &robots{})
}

func (r *robots) add(key, value string) {
	if key != "crawl-delay" && value != "" {
		r.rules = append(r.rules, rule{escape(value), key == "allow"})
	} else if seconds, _ := strconv.ParseFloat(value, 64); seconds > 0 {
		r.delay = time.Duration(min(seconds, longestDelay.Seconds()) * float64(time.Second))
	}
}

// In a pattern, these marks are meant as themselves only when escaped.
var literal = strings.NewReplacer("*", "%2A", "$", "%24")

// allows goes by the longest rule that matches a canonical path and query. Allow wins a tie.
func (r robots) allows(path string) bool {
	path = literal.Replace(path)
	best := rule{allow: true}
	for _, rule := range r.rules {
		if longer := len(rule.pattern) - len(best.pattern); (longer > 0 || longer == 0 && rule.allow) && rule.matches(path) {
			best = rule
		}
	}
	return best.allow
}

func (r rule) matches(path string) bool {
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
